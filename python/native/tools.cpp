// The PTX tools, the registry's queries and the state of the CUDA driver.
#include "python/native/bindings.h"
#include "warpsmith/device.h"
#include "warpsmith/ptx.h"
#include "warpsmith/registry.h"

namespace warpsmith::python {
namespace {

/// PTX travels as bytes, because its comments may be in any encoding.
std::string to_string(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
nb::bytes to_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }

nb::bytes run_ptx_tool(std::string_view tool, const nb::bytes& source, const std::string& name) {
  enum Tool { format, normalize, canonicalize, stats };
  const int chosen = choose("tool", tool, {"format", "normalize", "canonicalize", "stats"});
  std::string text = to_string(source);
  return to_bytes(without_gil([&] {
    const ptx::Module module = ptx::parse(std::move(text), name);
    if (chosen == normalize) return ptx::format(ptx::normalize(module));
    if (chosen == canonicalize) return ptx::format(ptx::canonicalize(module));
    if (chosen == stats) return ptx::to_json(ptx::stats(module));
    return ptx::format(module);
  }));
}

nb::bytes transpile_ptx(const nb::bytes& source, const std::string& name, const std::string& function,
                        const std::string& target, std::string_view language) {
  const auto chosen = static_cast<ptx::Language>(choose("language", language, {"c++", "python"}));
  std::string text = to_string(source);
  return to_bytes(without_gil([&] {
    return ptx::transpile(ptx::parse(std::move(text), name),
                          {.function = function, .target = target, .language = chosen});
  }));
}

nb::tuple diff_ptx(const nb::bytes& old_source, const std::string& old_name, const nb::bytes& new_source,
                   const std::string& new_name, bool canonical, bool entry_only, bool ignore_debug,
                   bool entry_names) {
  std::string old_text = to_string(old_source), new_text = to_string(new_source);
  const ptx::Diff found = without_gil([&] {
    return ptx::diff(ptx::parse(std::move(old_text), old_name), ptx::parse(std::move(new_text), new_name),
                     {.canonical = canonical,
                      .entry_only = entry_only,
                      .ignore_debug = ignore_debug,
                      .entry_names = entry_names});
  });
  return nb::make_tuple(found.count(), to_bytes(ptx::to_text(found)), to_bytes(ptx::to_json(found)));
}

nb::object describe_contract(const std::optional<FormContract>& contract) {
  if (!contract) return nb::none();
  return record({{"effects", name(contract->effects)},
                 {"convergent", contract->convergent},
                 {"brackets", contract->brackets},
                 {"has_result", contract->has_result},
                 {"reads_carry", contract->reads_carry},
                 {"writes_carry", contract->writes_carry}});
}

nb::dict describe_lowering(std::string_view spelling, const std::vector<std::string>& operands,
                           const std::optional<std::string>& target) {
  const Lowering found =
      lowering(spelling, operands, target ? std::optional(Target::parse(*target)) : std::nullopt);
  return record({{"tier", name(found.tier)},
                 {"result", tuple_of(found.results, [](PtxType type) { return name(type); })},
                 {"operands", tuple_of(found.operands)},
                 {"intrinsics", tuple_of(found.intrinsics)},
                 {"asm", found.asm_text},
                 {"constraints", found.constraints},
                 {"contract", describe_contract(found.contract)},
                 {"floor", found.floor.describe()},
                 {"available", found.available},
                 {"reason", found.reason}});
}

std::string describe_type(const TypeToken& token) {
  return token.concrete() ? llvm_type(token) : fmt::format("overload {}", token.slot);
}

nb::dict describe_intrinsic(const Intrinsic& entry) {
  return record({{"name", entry.name},
                 {"results", tuple_of(entry.results, describe_type)},
                 {"parameters", tuple_of(entry.parameters, describe_type)},
                 {"properties", tuple_of(entry.properties)},
                 {"immediates", tuple_of(entry.immediates)},
                 {"observability", name(observability_class(entry))},
                 {"convergent", convergent(entry)}});
}

nb::dict describe_availability() {
  const CudaAvailability found = without_gil(cuda_availability);
  return record({{"status", warpsmith::to_string(found.status)},
                 {"diagnostic", found.diagnostic},
                 {"device_count", found.device_count},
                 {"driver_version", found.driver_version}});
}

}  // namespace

void bind_tools(nb::module_& module) {
  module.def("run_ptx_tool", run_ptx_tool);
  module.def("transpile_ptx", transpile_ptx);
  module.def("diff_ptx", diff_ptx);
  module.def("lowering", describe_lowering);
  module.def("intrinsic", [](std::string_view name) { return describe_intrinsic(intrinsic(name)); });
  module.def("intrinsics",
             [](std::string_view prefix) { return tuple_of(matching(prefix), describe_intrinsic); });
  module.def("cuda_availability", describe_availability);
}

}  // namespace warpsmith::python
