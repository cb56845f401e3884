// Queries over the generated records, the overlay that corrects them, and the effect ceiling.
#include <algorithm>

#include "base/fail.h"
#include "registry/text.h"
#include "warpsmith/registry.h"

namespace warpsmith {
namespace {

using namespace std::string_view_literals;

#include "registry/generated/intrinsics.inc"

constexpr std::string_view name_prefix = "llvm.nvvm.";

// LLVM resets an intrinsic's memory attributes to those of its own record, so a too-narrow one cannot be
// widened. The builder puts a memory clobber on each side of the call instead. The first match applies.
constexpr Overlay overlay_rows[] = {
    {"llvm.nvvm.cp.async.bulk.", false, true,
     "a tensor copy reaches global memory through its tensor map, which is no pointer argument"},
    {"llvm.nvvm.exit", false, true, "LLVM lets stores before it be deleted as dead"},
    {"llvm.nvvm.fence.proxy.tensormap_generic.acquire.", false, true,
     "LLVM confines this fence to the memory of its argument"},
    {"llvm.nvvm.griddepcontrol.", false, true,
     "it orders memory between two grids, and LLVM says that it touches none"},
    {"llvm.nvvm.ldmatrix.", false, true, "it reads the rows that other lanes point at"},
    {"llvm.nvvm.mbarrier.", false, true,
     "arriving releases and waiting acquires all memory, not only the barrier object"},
    {"llvm.nvvm.mma.", true, false, "the whole warp executes it together, and LLVM does not say so"},
    {"llvm.nvvm.stmatrix.", false, true, "it writes the rows that other lanes point at"},
    {"llvm.nvvm.tcgen05.fence.", false, true, "it orders memory, and LLVM says that it touches none"},
    {"llvm.nvvm.tcgen05.wait.", false, true, "LLVM lets loads and stores cross the wait"},
    {"llvm.nvvm.tcgen05.", false, true,
     "it reaches shared and tensor memory through descriptors and offsets, which are no pointer arguments"},
    {"llvm.nvvm.wmma.", true, false, "the whole warp executes it together, and LLVM does not say so"},
};

std::string full_name(std::string_view name) {
  return name.starts_with(name_prefix) ? std::string(name) : fmt::format("{}{}", name_prefix, name);
}

const Intrinsic* find(std::string_view name) {
  const std::string wanted = full_name(name);
  const Intrinsic* found = std::ranges::lower_bound(records, wanted, {}, &Intrinsic::name);
  return found != std::end(records) && found->name == wanted ? found : nullptr;
}

std::string suggestions(std::string_view name) {
  constexpr std::size_t most = 8;
  for (std::string prefix = full_name(name); prefix.size() >= name_prefix.size();
       prefix.erase(prefix.rfind('.'))) {
    std::vector<std::string_view> names;
    for (const Intrinsic& record : matching(prefix)) {
      if (registry::has_prefix(record.name, prefix)) names.push_back(record.name);
    }
    if (names.empty()) continue;
    std::string text = fmt::format("; these share '{}':", prefix);
    for (std::size_t i = 0; i < std::min(most, names.size()); ++i) text += fmt::format(" {}", names[i]);
    return names.size() > most ? fmt::format("{} and {} more", text, names.size() - most) : text;
  }
  return {};
}

}  // namespace

bool Intrinsic::has(std::string_view property) const noexcept {
  return std::ranges::find(properties, property) != properties.end();
}

std::span<const Intrinsic> intrinsics() { return records; }

const Intrinsic& intrinsic(std::string_view name) {
  if (const Intrinsic* found = find(name)) return *found;
  fail("unknown intrinsic '{}'{}", full_name(name), suggestions(name));
}

bool is_intrinsic(std::string_view name) { return find(name) != nullptr; }

std::span<const Intrinsic> matching(std::string_view prefix) {
  if (name_prefix.starts_with(prefix)) return records;
  const std::string wanted = full_name(prefix);
  const auto head = [&](const Intrinsic& record) { return record.name.substr(0, wanted.size()); };
  const auto found = std::ranges::equal_range(records, wanted, {}, head);
  return {found.begin(), found.end()};
}

bool overloaded(const Intrinsic& record) {
  return !std::ranges::all_of(record.results, &TypeToken::concrete) ||
         !std::ranges::all_of(record.parameters, &TypeToken::concrete);
}

std::string llvm_type(const TypeToken& token) {
  std::string element;
  switch (token.kind) {
    case TypeToken::Kind::integer:
      element = fmt::format("i{}", token.bits);
      break;
    case TypeToken::Kind::floating:
      element = token.bits == 16 ? "half" : token.bits == 32 ? "float" : "double";
      break;
    case TypeToken::Kind::bfloat:
      element = "bfloat";
      break;
    case TypeToken::Kind::pointer:
      return token.address_space == 0 ? "ptr" : fmt::format("ptr addrspace({})", token.address_space);
    case TypeToken::Kind::metadata:
      return "metadata";
    default:
      fail("overload slot {} has no LLVM type until a call binds it", token.slot);
  }
  return token.lanes == 1 ? element : fmt::format("<{} x {}>", token.lanes, element);
}

std::span<const Overlay> overlays() { return overlay_rows; }

const Overlay* overlay(const Intrinsic& record) {
  for (const Overlay& row : overlay_rows) {
    if (record.name.starts_with(row.prefix)) return &row;
  }
  return nullptr;
}

std::string_view name(Observability observability) {
  return observability == Observability::pure         ? "pure"
         : observability == Observability::observable ? "observable"
                                                      : "memory";
}

Observability observability_class(const Intrinsic& record) {
  if (!record.has("nomem")) return Observability::memory;
  if (!record.has("sideeffects")) return Observability::pure;
  const Overlay* row = overlay(record);
  return row && row->clobbers ? Observability::memory : Observability::observable;
}

bool convergent(const Intrinsic& record) {
  const Overlay* row = overlay(record);
  return record.has("convergent") || (row && row->convergent);
}

void check_ceiling(const Intrinsic& record, std::string_view spelling) {
  const std::size_t blank = spelling.find(' ');
  std::optional<FormContract> contract = form_contract(spelling.substr(0, blank));
  if (!contract) fail("'{}' has no form contract to check {} against", spelling, record.name);
  if (const auto read = special_register(spelling.substr(blank + 1))) contract->effects = read->effects;

  const Observability observability = observability_class(record);
  const Overlay* row = overlay(record);
  // Memory that the program cannot name keeps calls in order, but lets its own loads and stores cross them.
  const bool orders_memory = observability == Observability::memory &&
                             (!record.has("inaccessiblememonly") || (row && row->clobbers));
  const Effects promised = observability == Observability::pure ? Effects::pure
                           : orders_memory                      ? Effects::clobbers
                                                                : Effects::observable;
  if (promised < contract->effects) {
    fail("{} cannot stand for '{}': the optimizer takes it as {}, and the form's contract is {}", record.name,
         spelling, name(promised), name(contract->effects));
  }
  if (contract->convergent && !convergent(record)) {
    fail("{} cannot stand for '{}': the form is convergent and the intrinsic is not", record.name, spelling);
  }
}

}  // namespace warpsmith
