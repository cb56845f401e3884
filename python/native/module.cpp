// The extension module, and the translation of Warpsmith's exceptions into those of warpsmith._errors.
#include "python/native/bindings.h"
#include "warpsmith/grids.h"
#include "warpsmith/ptx.h"

namespace warpsmith::python {
namespace {

/// A message may quote bytes of the user's that are not UTF-8.
nb::object text(const std::string& bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

template <class... Details>
void set_error(const char* name, const Error& error, const Details&... details) {
  const nb::object type = nb::module_::import_("warpsmith._errors").attr(name);
  PyErr_SetObject(type.ptr(), type(text(error.what()), details...).ptr());
}

void translate(const std::exception_ptr& pointer, void* /*payload*/) {
  try {
    std::rethrow_exception(pointer);
  } catch (const ptx::ParseError& error) {
    set_error("ParseError", error, error.position().line, error.position().column);
  } catch (const InvalidInput& error) {
    set_error("InvalidInput", error);
  } catch (const Unsupported& error) {
    set_error("Unsupported", error);
  } catch (const DeviceError& error) {
    set_error("DeviceError", error, error.result(), text(error.jit_log()), text(error.secondary()));
  } catch (const Cancelled& error) {
    set_error("Cancelled", error);
  } catch (const Error& error) {
    set_error("InternalError", error);
  }
}

}  // namespace

nb::dict record(std::initializer_list<Field> fields) {
  nb::dict result;
  for (const Field& field : fields) result[field.name] = field.value;
  return result;
}

int choose(const char* keyword, std::string_view value, std::initializer_list<std::string_view> names) {
  std::string known;
  int position = 0;
  for (const std::string_view name : names) {
    if (name == value) return position;
    known += fmt::format("{}'{}'", position++ == 0 ? "" : ", ", name);
  }
  fail("{} is '{}', but must be one of {}", keyword, value, known);
}

}  // namespace warpsmith::python

NB_MODULE(_native, module) {
  using namespace warpsmith;
  // Daemon threads and other packages may hold a Transformer past the end of the interpreter.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(python::translate);
  python::watch_the_process();
  module.def("version", version);
  module.def("use_proj_data_folder", use_proj_data_folder);
  python::bind_transformer(module);
  python::bind_column_function(module);
  python::bind_geodesy(module);
  python::bind_definitions(module);
  python::bind_fingerprint(module);
  python::bind_geometry(module);
  python::bind_tools(module);
  python::bind_launch(module);
  python::bind_raster(module);
  module.def("bind_builder", python::bind_builder);
}
