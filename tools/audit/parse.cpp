// Clang refuses a __shared__ variable that has a constructor, which nvcc accepts. Ignoring the error is not
// enough: expressions that use the variable then have no type, and instantiate no template. So such variables
// are shown to Clang as plain ones, with the keyword blanked to keep every offset.
#include "tools/audit/parse.h"

#include <algorithm>
#include <map>

#include "tools/audit/sources.h"

namespace warpsmith::audit {
namespace {

constexpr std::string_view keyword = "__shared__";
constexpr std::size_t npos = std::string::npos;

using Texts = std::map<std::string, std::string>;

void blank(std::string& text, std::size_t at) { text.replace(at, keyword.size(), keyword.size(), ' '); }

/// Blanks the usual cases ahead of time, which saves a second parse: local barriers and pipeline states.
Texts guess(const std::string& file, Sources& sources) {
  std::string text(sources.text(file));
  bool changed = false;
  for (std::size_t at = text.find(keyword); at != npos; at = text.find(keyword, at + 1)) {
    const std::size_t line = text.rfind('\n', at) + 1;
    if (line == at || text.find_first_not_of(" \t", line) != at) continue;
    const std::string_view declaration = std::string_view(text).substr(at, text.find(';', at) - at);
    const std::string_view type = declaration.substr(0, declaration.find_last_of(" >"));
    if (type.find("barrier") == npos && type.find("pipeline_shared_state") == npos) continue;
    blank(text, at);
    changed = true;
  }
  return changed ? Texts{{file, text}} : Texts();
}

TranslationUnit parse_with(const Job& job, const Texts& texts) {
  ParseRequest request = job.request;
  for (const auto& [file, text] : texts) request.virtual_files.push_back({file, text});
  return parse_cuda(request);
}

bool has_untyped_operand(const Site& site) {
  return std::ranges::count(site.operands, Operand::Type::unknown, &Operand::type) > 0;
}

}  // namespace

TranslationUnit parse_as_nvcc(const Job& job) {
  Sources sources;
  Texts texts = guess(job.file, sources);
  TranslationUnit unit = parse_with(job, texts);
  // Not every use of a shared variable is valid for a plain one.
  if (!texts.empty() && !unit.failures.empty()) return parse_with(job, {});
  if (unit.refused_shared.empty() || std::ranges::none_of(unit.sites, has_untyped_operand)) return unit;

  for (const Location& variable : unit.refused_shared) {
    std::string& text = texts.try_emplace(variable.file, sources.text(variable.file)).first->second;
    const std::size_t at = text.rfind(keyword, variable.offset);
    if (at != npos && text.find(';', at) > variable.offset) blank(text, at);
  }
  TranslationUnit second = parse_with(job, texts);
  return second.failures.size() <= unit.failures.size() ? std::move(second) : std::move(unit);
}

}  // namespace warpsmith::audit
