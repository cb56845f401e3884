// The builder of warpsmith/builder.h. Its structured control flow becomes `with` blocks.
#include "python/native/builder.h"

#include <nanobind/stl/function.h>

#include <algorithm>

namespace warpsmith::python {
namespace {

using namespace builder;
using namespace nb::literals;

/// A `with` block, which appends one thing to its function on entry and another on exit.
struct Block {
  std::function<nb::object()> open;
  std::function<void()> close;
  /// Of a `when`.
  std::optional<Value> condition = {};
};

Value checked(const Value& condition) {
  if (condition.type() != Type::pred) fail("a condition must be a pred, not a {}", name(condition.type()));
  return condition;
}

Block when(const Function& function, const Value& condition) {
  const Label end = function.label();
  const auto open = [=] {
    function.branch_if(!checked(condition), end);
    return nb::object();
  };
  return {open, [=] { function.place(end); }, condition};
}

Block loop_while(const Function& function, const std::function<Value()>& condition) {
  const Label top = function.label(), end = function.label();
  const auto open = [=] {
    function.place(top);
    function.branch_if(!checked(condition()), end);
    return nb::object();
  };
  return {open, [=] {
            function.branch(top);
            function.place(end);
          }};
}

Block for_range(const Function& function, const Operand& begin, const Operand& end, const Operand& step) {
  const auto loop = std::make_shared<std::optional<RangeLoop>>();
  return {[=] { return nb::cast(loop->emplace(function, begin, end, step).index()); },
          [=] { (*loop)->close(); }};
}

/// The line of Python that is running.
std::string caller() {
  PyFrameObject* frame = PyEval_GetFrame();
  if (!frame) return "no line of Python";
  const nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(frame)));
  return fmt::format("line {1} of {0}", nb::repr(code.attr("co_filename")).c_str(),
                     PyFrame_GetLineNumber(frame));
}

std::vector<Operand> operands_of(const nb::args& arguments) {
  std::vector<Operand> operands;
  for (const nb::handle argument : arguments) {
    const std::optional<Operand> operand = to_operand(argument);
    if (!operand)
      fail("operand {} is {}, which is no Value, number or list of them", operands.size() + 1,
           nb::repr(argument).c_str());
    operands.push_back(*operand);
  }
  return operands;
}

std::array<unsigned, 3> sizes_of(nb::handle given) {
  std::array<unsigned, 3> sizes{};
  std::vector<unsigned> listed;
  if (nb::try_cast(given, sizes[0])) return sizes;
  if (!nb::try_cast(given, listed) || listed.size() > 3)
    fail("{} is not one to three sizes", nb::repr(given).c_str());
  std::ranges::copy(listed, sizes.begin());
  return sizes;
}

/// Python has two divisions, and each is for one kind of number.
template <bool floors>
Value divide(const Operand& a, const Operand& b) {
  const Value quotient = a / b;
  const bool is_real = name(quotient.type()).find('f') != std::string_view::npos;
  if (is_real == floors)
    fail("{} is for {}; use {}", floors ? "//" : "/", floors ? "integers" : "floating point",
         floors ? "/" : "//");
  return quotient;
}

using Binary = Value (*)(const Operand&, const Operand&);

template <class Handle>
void bind_operators(nb::class_<Handle>& bound) {
  const std::pair<const char*, Binary> arithmetic[] = {
      {"add", operator+ },
       {"sub", operator- },
        {"mul", operator* }, {"truediv", divide<false>}, {"floordiv", divide<true>},
         {"mod", operator% },
          {"lshift", operator<< },
           {"rshift", operator>> }, {"and", operator& }, {"or", operator| }, {"xor", operator^ } };
  const std::pair<const char*, Binary> comparisons[] = {
      {"eq", operator== },
       {"ne", operator!= }, {"lt", operator<}, {"le", operator<= }, {"gt", operator> }, {"ge", operator>= } };
  for (const auto& [word, apply] : arithmetic) {
    bound.def(fmt::format("__{}__", word).c_str(),
              [apply](const Operand& a, const Operand& b) { return apply(a, b); });
    bound.def(fmt::format("__r{}__", word).c_str(),
              [apply](const Operand& b, const Operand& a) { return apply(a, b); });
    // Otherwise `total += x` would bind the name to a new Value, and leave the variable as it was.
    if constexpr (std::is_same_v<Handle, Variable>) {
      bound.def(fmt::format("__i{}__", word).c_str(), [apply](const Variable& a, const Operand& b) {
        a.set(apply(a, b));
        return a;
      });
    }
  }
  for (const auto& [word, apply] : comparisons) {
    bound.def(fmt::format("__{}__", word).c_str(),
              [apply](const Operand& a, const Operand& b) { return apply(a, b); });
  }
  bound.def("__neg__", [](const Operand& a) { return -a; })
      .def("__invert__", [](const Handle& a) { return a.type() == Type::pred ? !a : ~a; })
      .def("__bool__",
           [](const Handle&) -> bool {
             fail(
                 "only the running kernel knows this value: use `with k.when(…)` for `if`, and &, | and ~ "
                 "for and, or and not");
           })
      .def("__repr__",
           [](const Handle& a) {
             return fmt::format("<{} {}>", std::is_same_v<Handle, Value> ? "Value" : "Variable",
                                name(a.type()));
           })
      .def_prop_ro("type", &Handle::type)
      .def("to", [](const Value& a, Type type) { return a.to(type); })
      .def("view", [](const Value& a, Type type) { return a.as(type); })
      .def("element", [](const Value& a, Type type, const Operand& index) { return a.element(type, index); });
}

void bind_values(nb::module_& module) {
  nb::enum_<Type> types(module, "Type");
  for (int i = 0; i <= static_cast<int>(Type::ptr_local); ++i) {
    std::string word(name(static_cast<Type>(i)));
    std::ranges::replace(word, '.', '_');
    if (const std::size_t colons = word.find("::"); colons != std::string::npos) word.replace(colons, 2, "_");
    types.value(word.c_str(), static_cast<Type>(i));
  }
  types.export_values();

  nb::class_<Variable> variable(module, "Variable");
  nb::class_<Value> value(module, "Value");
  bind_operators(value.def(nb::init_implicit<Variable>()).def_prop_ro("function", &Value::function));
  bind_operators(variable.def("get", &Variable::get).def("set", &Variable::set));

  using Composite = CompositeOperand;
  using Operands = std::vector<Operand>;
  nb::class_<Composite>(module, "Operand")
      .def_static(
          "address",
          [](const Operand& base, std::int64_t offset) { return Composite{Operand::address(base, offset)}; },
          "base"_a, "offset"_a = 0)
      .def_static("address", [](const Operand& handle,
                                const Operands& at) { return Composite{Operand::address(handle, at)}; })
      .def_static("address",
                  [](const Operand& texture, const Operand& sampler, const Operands& at) {
                    return Composite{Operand::address(texture, sampler, at)};
                  })
      .def_static("pair", [](const Operand& a, const Operand& b) { return Composite{Operand::pair(a, b)}; })
      .def_static("negated", [](const Operand& predicate) { return Composite{Operand::negated(predicate)}; })
      .def_static("sink", [] { return Composite{Operand::sink()}; })
      .def_static("special", [](const std::string& text) { return Composite{Operand::special(text)}; })
      .def_static("part", [](const Operand& whole, const std::string& selector) {
        return Composite{Operand::part(whole, selector)};
      });

  module.def("select", builder::select);
  for (const auto& [word, apply] :
       {std::make_pair("add_limbs", add_limbs), std::make_pair("subtract_limbs", subtract_limbs)}) {
    module.def(word, [apply](const std::vector<Value>& a, const std::vector<Value>& b) {
      const LimbSum sum = apply(a, b);
      return std::pair(sum.limbs, sum.carry);
    });
  }
  module.def("multiply_limbs", multiply_limbs);
}

void bind_function(nb::module_& module) {
  const nb::class_<Label> label(module, "Label");
  const nb::class_<Symbol> symbol(module, "Symbol");
  nb::class_<Block>(module, "Block")
      .def("__enter__",
           [](nb::pointer_and_handle<Block> self) {
             if (!self.p->open) fail("a block can be entered only once");
             const nb::object given = std::exchange(self.p->open, {})();
             return given ? given : nb::borrow(self.h);
           })
      .def("__exit__",
           [](const Block& self, const nb::args& error) {
             if (error[0].is_none()) self.close();
           })
      .def("otherwise", [](const Block& self) {
        if (!self.condition) fail("only a `when` has an `otherwise`");
        return when(self.condition->function(), !*self.condition);
      });

  using Operands = std::vector<Operand>;
  using Text = std::string_view;
  nb::class_<Function>(module, "Function")
      .def_prop_ro("target", [](const Function& k) { return k.target().name(); })
      .def("parameter", &Function::parameter)
      .def("constant", &Function::constant)
      .def("special", &Function::special)
      .def("variable", [](const Function& k, Type type) { return k.variable(type); })
      .def(
          "variable",
          [](const Function& k, Type type, const Operand& initial) { return k.variable(type, initial); },
          "type"_a, "initial"_a)
      .def("ptx", [](const Function& k, Text spelling,
                     const nb::args& sources) { return from_results(k.ptx(spelling, operands_of(sources))); })
      .def("instruction", [](const Function& k, Text spelling,
                             const nb::args& all) { k.instruction(spelling, operands_of(all)); })
      .def("carry_chain",
           [](const Function& k, const std::vector<std::pair<std::string, Operands>>& listed) {
             std::vector<Instruction> chain;
             chain.reserve(listed.size());
             for (const auto& [spelling, operands] : listed) chain.emplace_back(spelling, operands);
             k.carry_chain(chain);
           })
      .def("raw", &Function::raw)
      .def("nvvm", [](const Function& k, Text intrinsic,
                      const nb::args& given) { return from_results(k.nvvm(intrinsic, operands_of(given))); })
      .def("nvvm_returning",
           [](const Function& k, Type type, Text intrinsic, const nb::args& given) {
             return k.nvvm_returning(type, intrinsic, operands_of(given));
           })
      .def("pin",
           [](const Function& k, const std::vector<Value>& values) -> std::vector<Value> {
             return k.pin(values);
           })
      .def("run",
           [](const Function& k, const TransformBody& body, const Value& block,
              const std::vector<Value>& coordinates) -> std::vector<Value> {
             return k.run(body, block, coordinates);
           })
      .def("load", &Function::load)
      .def("store", &Function::store)
      .def("address", &Function::address)
      .def("shared", &Function::shared, "bytes"_a, "alignment"_a = 16)
      .def("local", &Function::local, "bytes"_a, "alignment"_a = 16)
      .def("when", when)
      .def("loop_while", loop_while)
      .def("for_range", for_range, "begin"_a, "end"_a, "step"_a = 1)
      .def("label", &Function::label)
      .def("place", &Function::place)
      .def("branch", &Function::branch)
      .def("branch_if", &Function::branch_if)
      .def("branch_indexed", &Function::branch_indexed)
      .def("ret", [](const Function& k, const nb::args& results) { k.ret(operands_of(results)); })
      .def("call", [](const Function& k, const Function& callee, const nb::args& given) {
        return from_results(k.call(callee, operands_of(given)));
      });
}

void bind_module(nb::module_& module) {
  nb::class_<Parameter>(module, "Parameter")
      .def(nb::init_implicit<Type>())
      .def_static("block", Parameter::block, "bytes"_a, "alignment"_a)
      .def_static("grid_constant", Parameter::grid_constant, "bytes"_a, "alignment"_a);
  nb::enum_<Module::Linkage>(module, "Linkage")
      .value("internal", Module::Linkage::internal)
      .value("never_inline", Module::Linkage::never_inline)
      .value("visible", Module::Linkage::visible);

  const auto initialized = [](auto declare) {
    return [declare](const Module& self, std::string_view word, std::size_t bytes, std::size_t alignment,
                     const nb::bytes& initial) {
      const auto* first = static_cast<const std::uint8_t*>(initial.data());
      return (self.*declare)(word, bytes, alignment, {first, first + initial.size()});
    };
  };
  nb::class_<Module>(module, "Module")
      .def(
          "__init__",
          [](Module* self, std::string_view target) {
            (new (self) Module(Target::parse(target)))->locate_errors_by(caller);
          },
          "target"_a)
      .def_prop_ro("target", [](const Module& self) { return self.target().name(); })
      .def(
          "kernel",
          [](const Module& self, std::string_view word, const std::vector<Parameter>& parameters,
             nb::handle max_threads, nb::handle required_threads, unsigned min_blocks_per_sm,
             unsigned max_registers, nb::handle cluster, unsigned max_cluster_blocks) {
            return self.kernel(word, parameters,
                               {sizes_of(max_threads), sizes_of(required_threads), min_blocks_per_sm,
                                max_registers, sizes_of(cluster), max_cluster_blocks});
          },
          "name"_a, "parameters"_a, nb::kw_only(), "max_threads"_a = 0, "required_threads"_a = 0,
          "min_blocks_per_sm"_a = 0, "max_registers"_a = 0, "cluster"_a = 0, "max_cluster_blocks"_a = 0)
      .def("function", &Module::function, "name"_a, "parameters"_a, "results"_a = nb::tuple(),
           "linkage"_a = Module::Linkage::internal)
      .def("external", &Module::external, "name"_a, "parameters"_a, "results"_a = nb::tuple())
      .def("shared", &Module::shared, "name"_a, "bytes"_a, "alignment"_a = 16)
      .def("dynamic_shared", &Module::dynamic_shared, "name"_a, "alignment"_a = 16)
      .def("global_", initialized(&Module::global), "name"_a, "bytes"_a, "alignment"_a = 16,
           "initial"_a = nb::bytes(""))
      .def("constant", initialized(&Module::constant), "name"_a, "bytes"_a, "alignment"_a = 16,
           "initial"_a = nb::bytes(""))
      .def("require_ptx_version", &Module::require_ptx_version)
      .def("ptx", &Module::ptx)
      .def("llvm_ir", &Module::llvm_ir);
}

}  // namespace

std::optional<Operand> to_operand(nb::handle object) noexcept {
  if (nb::isinstance<Value>(object)) return *nb::inst_ptr<Value>(object);
  if (nb::isinstance<Variable>(object)) return *nb::inst_ptr<Variable>(object);
  if (nb::isinstance<CompositeOperand>(object)) return nb::inst_ptr<CompositeOperand>(object)->operand;
  if (nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object)) {
    std::vector<Operand> elements;
    for (const nb::handle element : object) {
      // A vector holds no vectors, so a list that holds itself ends here.
      const bool nested = nb::isinstance<nb::list>(element) || nb::isinstance<nb::tuple>(element);
      const std::optional<Operand> operand = nested ? std::nullopt : to_operand(element);
      if (!operand) return {};
      elements.push_back(*operand);
    }
    return Operand::vector(std::move(elements));
  }
  if (PyIndex_Check(object.ptr())) {
    if (std::int64_t number = 0; nb::try_cast(object, number)) return number;
    if (std::uint64_t number = 0; nb::try_cast(object, number)) return number;
    return {};
  }
  if (double number = 0; nb::try_cast(object, number)) return number;
  return {};
}

nb::object from_results(const std::vector<Value>& results) {
  if (results.size() > 1) return tuple_of(results);
  return results.empty() ? nb::none() : nb::cast(results[0]);
}

void bind_builder(nb::module_ module) {
  bind_values(module);
  bind_function(module);
  bind_module(module);
  bind_wrappers(module);
}

}  // namespace warpsmith::python
