#include "python/native/arrays.h"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <bit>
#include <unordered_map>

namespace warpsmith::python {
namespace {

/// Strings that are looked up on every call, made once.
struct Names {
  static nb::handle intern(const char* text) { return PyUnicode_InternFromString(text); }

  nb::handle interface = intern("__cuda_array_interface__"), data = intern("data"), shape = intern("shape"),
             strides = intern("strides"), typestr = intern("typestr"), stream = intern("stream"),
             mask = intern("mask"), version = intern("version"), dtype = intern("dtype"),
             is_cuda = intern("is_cuda"), requires_grad = intern("requires_grad"),
             is_contiguous = intern("is_contiguous"), data_ptr = intern("data_ptr"),
             get_device = intern("get_device"), c_contiguous = intern("_c_contiguous"), ptr = intern("ptr"),
             stride = intern("stride"), is_neg = intern("is_neg"), descr = intern("descr"),
             device_id = intern("device_id"), is_inference = intern("is_inference");
};

const Names& names() {
  static const Names instance;
  return instance;
}

enum class Protocol { buffer, cuda_array_interface, dlpack, immutable_dlpack, torch, cupy, masked, scaled };

bool is_subclass(nb::handle type, const char* module, const char* name) {
  const nb::handle loaded = PyDict_GetItemString(PyImport_GetModuleDict(), module);
  return loaded && nb::hasattr(loaded, name) && PyObject_IsSubclass(type.ptr(), loaded.attr(name).ptr()) == 1;
}

Protocol find_protocol(nb::handle object) {
  const nb::handle type = object.type();
  // PyTorch implements both standards in Python, at several microseconds a tensor.
  if (is_subclass(type, "torch", "Tensor")) return Protocol::torch;
  if (is_subclass(type, "cupy", "ndarray")) return Protocol::cupy;
  if (is_subclass(type, "numpy.ma", "MaskedArray")) return Protocol::masked;
  if (is_subclass(type, "warpsmith._records", "Scaled")) return Protocol::scaled;
  // JAX exports its arrays without saying that they are immutable.
  if (std::string_view(nb::type_name(type).c_str()).starts_with("jax")) return Protocol::immutable_dlpack;
  if (is_subclass(type, "numpy", "ndarray")) return Protocol::buffer;
  if (nb::hasattr(type, "__dlpack__")) return Protocol::dlpack;
  return PyObject_CheckBuffer(object.ptr()) ? Protocol::buffer : Protocol::cuda_array_interface;
}

Protocol protocol_of(nb::handle object) {
  static std::unordered_map<PyObject*, Protocol> known;
  const nb::handle type = object.type();
  if (const auto found = known.find(type.ptr()); found != known.end()) return found->second;
  const Protocol protocol = find_protocol(object);
  known[type.inc_ref().ptr()] = protocol;
  return protocol;
}

/// The strides are in units of `unit` bytes. No strides mean a contiguous array.
void set_size(Array& array, std::span<const std::int64_t> strides, std::int64_t unit) {
  if (!strides.empty() && strides.size() != array.shape.size()) fail("{} has invalid strides", array.name);
  array.size = 1;
  bool contiguous = true;
  for (std::size_t axis = array.shape.size(); axis-- > 0;) {
    const std::int64_t extent = array.shape[axis];
    std::int64_t bytes = 0, next = 0;
    if (extent < 0 || __builtin_mul_overflow(array.size, extent, &next) || next >> 57 != 0) {
      fail("{} has an invalid shape", array.name);
    }
    if (!strides.empty() && extent > 1) {
      if (__builtin_mul_overflow(strides[axis], unit, &bytes)) fail("{} has invalid strides", array.name);
      contiguous &= bytes == array.size * array.item_bytes;
    }
    array.size = next;
  }
  if (contiguous || array.size == 0) return;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    array.strides.push_back(array.shape[axis] > 1 ? strides[axis] * unit : 0);
  }
}

void set_type(Array& array, char kind, std::size_t bytes) {
  const bool known = (kind == 'f' || kind == 'i' || kind == 'u') && bytes <= 16 && std::has_single_bit(bytes);
  array.kind = known ? kind : '?';
  array.item_bytes = known ? static_cast<int>(bytes) : 1;
}

std::vector<std::int64_t> integers(nb::handle tuple, const Array& array) {
  if (!tuple || !PyTuple_Check(tuple.ptr()))
    fail("the shape and the strides of {} must be tuples", array.name);
  std::vector<std::int64_t> values(PyTuple_Size(tuple.ptr()));
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (!nb::try_cast(nb::handle(PyTuple_GetItem(tuple.ptr(), index)), values[index])) {
      fail("the shape and the strides of {} must be integers", array.name);
    }
  }
  return values;
}

void borrow_buffer(nb::handle object, Array& array) {
  auto buffer = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(object.ptr(), buffer.get(), PyBUF_RECORDS_RO) != 0) throw nb::python_error();
  array.buffer.reset(buffer.release());
  const Py_buffer& view = *array.buffer;
  std::string_view format = view.format ? view.format : "B";
  if (format.find_first_of("@=<") == 0) format.remove_prefix(1);
  const auto among = [&](std::string_view codes) {
    return format.size() == 1 && codes.find(format) != codes.npos;
  };
  set_type(array, among("efd") ? 'f' : among("bhilq") ? 'i' : among("BHILQ") ? 'u' : '?', view.itemsize);
  array.address = reinterpret_cast<std::uintptr_t>(view.buf);
  array.read_only = view.readonly;
  array.shape.assign(view.shape, view.shape + view.ndim);
  set_size(array, {view.strides, view.strides ? array.shape.size() : 0}, 1);
}

void borrow_interface(nb::handle object, Array& array) {
  const nb::object interface = nb::steal(PyObject_GetAttr(object.ptr(), names().interface.ptr()));
  if (!interface) {
    if (!PyErr_ExceptionMatches(PyExc_AttributeError)) throw nb::python_error();
    PyErr_Clear();
    fail("{} is a {}, which offers neither DLPack, the CUDA Array Interface nor a buffer", array.name,
         nb::inst_name(object).c_str());
  }
  if (!PyDict_Check(interface.ptr())) fail("the __cuda_array_interface__ of {} is not a dict", array.name);
  const auto entry = [&](nb::handle key) {
    PyObject* const value = PyDict_GetItem(interface.ptr(), key.ptr());
    return nb::handle(value ? value : Py_None);
  };
  int version = 0;
  std::string_view type;
  const nb::handle data = entry(names().data);
  if (!nb::try_cast(entry(names().version), version) || !nb::try_cast(entry(names().typestr), type) ||
      type.size() < 3 || !PyTuple_Check(data.ptr()) || PyTuple_Size(data.ptr()) != 2 ||
      !nb::try_cast(nb::handle(PyTuple_GetItem(data.ptr(), 0)), array.address)) {
    fail("the __cuda_array_interface__ of {} lacks a valid version, typestr or data", array.name);
  }
  if (version > 3)
    fail<Unsupported>("{} has CUDA Array Interface {}; 3 is the newest known", array.name, version);
  if (!entry(names().mask).is_none()) fail("{} has a mask", array.name);
  if (const nb::handle fields = entry(names().descr); !fields.is_none()) {
    nb::list plain;
    plain.append(nb::make_tuple("", type));
    if (!nb::list(fields).equal(plain))
      fail("the descr of {} does not agree with its typestr {}", array.name, type);
  }
  set_type(array, (type[0] != '<' && type[0] != '=' && type[2] != '1') || type.size() > 3 ? '?' : type[1],
           type[2] - '0');
  array.on_device = true;
  array.read_only = PyObject_IsTrue(PyTuple_GetItem(data.ptr(), 1)) != 0;
  array.shape = integers(entry(names().shape), array);
  const nb::handle strides = entry(names().strides), stream = entry(names().stream);
  set_size(array, strides.is_none() ? std::vector<std::int64_t>() : integers(strides, array), 1);
  if (!stream.is_none() && (!nb::try_cast(stream, array.stream.emplace()) || array.stream == 0U)) {
    fail("the stream in the __cuda_array_interface__ of {} must be None or a positive integer", array.name);
  }
}

/// DLManagedTensorVersioned of DLPack 1.
struct VersionedTensor {
  static constexpr std::uint64_t read_only = 1, copied = 2;
  std::uint32_t major, minor;
  void* manager;
  void* deleter;
  std::uint64_t flags;
  nb::dlpack::dltensor tensor;
};

/// Whether the object's other protocol says that it may be written. Without one, it may not.
bool is_declared_writable(nb::handle object, bool on_device) {
  if (protocol_of(object) != Protocol::dlpack) return protocol_of(object) == Protocol::torch;
  if (on_device ? !nb::hasattr(object, names().interface) : !PyObject_CheckBuffer(object.ptr())) return false;
  Array other;
  try {
    on_device ? borrow_interface(object, other) : borrow_buffer(object, other);
  } catch (const nb::python_error&) {
    return false;
  }
  return !other.read_only;
}

/// The producer makes `stream` wait for its work. The capsule is kept unconsumed, so that dropping it returns
/// the tensor.
void borrow_dlpack(nb::handle object, Array& array, const Stream& stream) {
  constexpr int cpu = 1, cuda = 2, pinned = 3, managed = 13;
  const int device = nb::cast<int>(nb::int_(nb::object(object.attr("__dlpack_device__")()[0])));
  array.on_device = device == cuda || device == managed;
  if (!array.on_device && device != cpu && device != pinned) {
    fail<Unsupported>("{} is on DLPack device type {}, which is neither the CPU nor CUDA", array.name,
                      device);
  }
  const nb::object method = object.attr("__dlpack__");
  const nb::object consumer = array.on_device ? nb::cast(stream.handle()) : nb::none();
  try {
    array.capsule = method(nb::arg("stream") = consumer, nb::arg("max_version") = nb::make_tuple(1, 0));
  } catch (nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    array.capsule = method(nb::arg("stream") = consumer);
  }

  PyObject* const capsule = array.capsule.ptr();
  const nb::dlpack::dltensor* tensor = nullptr;
  if (PyCapsule_IsValid(capsule, "dltensor_versioned")) {
    const auto* versioned =
        static_cast<VersionedTensor*>(PyCapsule_GetPointer(capsule, "dltensor_versioned"));
    if (versioned->major != 1)
      fail<Unsupported>("{} is in DLPack {}; 1 is known", array.name, versioned->major);
    // What is written to a copy never reaches the caller.
    array.read_only = (versioned->flags & (VersionedTensor::read_only | VersionedTensor::copied)) != 0;
    tensor = &versioned->tensor;
  } else if (PyCapsule_IsValid(capsule, "dltensor")) {
    tensor = static_cast<nb::dlpack::dltensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
    // Before version 1, DLPack could not say that memory is immutable.
    array.read_only = !is_declared_writable(object, array.on_device);
  } else {
    fail("the __dlpack__ of {} returned no DLPack capsule", array.name);
  }
  const bool known = tensor->dtype.lanes == 1 && tensor->dtype.code < 3;
  set_type(array, known ? "iuf"[tensor->dtype.code] : '?', tensor->dtype.bits / 8);
  array.address = reinterpret_cast<std::uintptr_t>(tensor->data) + tensor->byte_offset;
  array.shape.assign(tensor->shape, tensor->shape + tensor->ndim);
  set_size(array, {tensor->strides, tensor->strides ? array.shape.size() : 0}, array.item_bytes);
}

struct Torch {
  nb::handle float64, float32, int32, increment_version, raw_stream;

  static const Torch& get() {
    // Not a guarded static: importing may hand the GIL to a thread that then waits for the guard.
    static Torch torch;
    if (!torch.float64) {
      const nb::module_ module = nb::module_::import_("torch");
      const auto type = [&](const char* name) { return nb::object(module.attr(name)).release(); };
      torch = {type("float64"), type("float32"), type("int32"),
               nb::object(module.attr("autograd").attr("graph").attr("increment_version")).release(),
               nb::getattr(module.attr("_C"), "_cuda_getCurrentRawStream", nb::none()).release()};
    }
    return torch;
  }

  std::uintptr_t current_stream(nb::handle device) const {
    if (!raw_stream.is_none()) return nb::cast<std::uintptr_t>(raw_stream(device));
    const nb::object stream = nb::module_::import_("torch.cuda").attr("current_stream")(device);
    return nb::cast<std::uintptr_t>(stream.attr("cuda_stream"));
  }
};

/// False for a tensor that is left to DLPack. The tensors of a call must be on one device, so they share
/// `current_stream`, which is looked up once.
bool borrow_tensor(nb::handle tensor, Array& array, std::optional<Stream>& current_stream) {
  const Torch& torch = Torch::get();
  array.tensor = nb::borrow(tensor);
  if (tensor.attr(names().requires_grad).is(nb::handle(Py_True))) {
    fail("{} requires a gradient, which only Transformer.transform provides: use detach()", array.name);
  }
  const bool contiguous = tensor.attr(names().is_contiguous)().is(nb::handle(Py_True));
  if (!contiguous && tensor.attr(names().is_neg)().is(nb::handle(Py_True))) {
    fail("{} is a negated view, whose memory holds other values: use resolve_neg()", array.name);
  }
  const nb::object dtype = tensor.attr(names().dtype);
  if (!(dtype.is(torch.float64) || dtype.is(torch.float32) || dtype.is(torch.int32)) ||
      !tensor.attr(names().is_cuda).is(nb::handle(Py_True))) {
    return false;
  }
  set_type(array, dtype.is(torch.int32) ? 'i' : 'f', dtype.is(torch.float64) ? 8 : 4);
  array.on_device = true;
  array.address = nb::cast<std::uintptr_t>(tensor.attr(names().data_ptr)());
  array.shape = integers(nb::object(tensor.attr(names().shape)), array);
  set_size(array, contiguous ? std::vector<std::int64_t>() : integers(tensor.attr(names().stride)(), array),
           array.item_bytes);
  if (!current_stream) current_stream = Stream(torch.current_stream(tensor.attr(names().get_device)()));
  array.stream = current_stream->handle();
  return true;
}

/// What the arrays of one call have in common.
struct Common {
  std::optional<Stream> torch_stream;
  nb::object cupy_dtype;
  const Array* cupy_array = nullptr;
};

/// CuPy names the stream of the current device, so the array's device must be that.
void borrow_on_own_device(nb::handle object, Array& array) {
  static nb::handle current_device;
  if (!current_device)
    current_device = nb::object(nb::module_::import_("cupy.cuda.runtime").attr("getDevice")).release();
  if (current_device().equal(object.attr(names().data).attr(names().device_id)))
    return borrow_interface(object, array);
  const nb::object device = object.attr("device");
  const auto leave = [&] { device.attr("__exit__")(nb::none(), nb::none(), nb::none()); };
  device.attr("__enter__")();
  try {
    borrow_interface(object, array);
  } catch (const std::exception&) {
    leave();
    throw;
  }
  leave();
}

/// CuPy builds its interface anew at each request, and names the current stream in it. So only a call's first
/// array is asked for it; plain arrays of the same type are read from their attributes.
void borrow_cupy(nb::handle object, Array& array, Common& common) {
  const nb::object dtype = object.attr(names().dtype);
  if (!dtype.is(common.cupy_dtype) ||
      !nb::getattr(object, names().c_contiguous, nb::none()).is(nb::handle(Py_True))) {
    borrow_on_own_device(object, array);
    common.cupy_dtype = dtype;
    common.cupy_array = &array;
    return;
  }
  array.on_device = true;
  array.address = nb::cast<std::uintptr_t>(object.attr(names().data).attr(names().ptr));
  array.shape = integers(nb::object(object.attr(names().shape)), array);
  set_type(array, common.cupy_array->kind, common.cupy_array->item_bytes);
  set_size(array, {}, 1);
  array.stream = common.cupy_array->stream;
}

/// False for an array that is left to DLPack, which must first know the stream.
bool borrow_directly(nb::handle object, Array& array, Common& common) {
  switch (protocol_of(object)) {
    case Protocol::buffer:
      borrow_buffer(object, array);
      return true;
    case Protocol::cuda_array_interface:
      borrow_interface(object, array);
      return true;
    case Protocol::torch:
      return borrow_tensor(object, array, common.torch_stream);
    case Protocol::cupy:
      borrow_cupy(object, array, common);
      return true;
    case Protocol::scaled:
      fail("{} is a Scaled inside a Scaled", array.name);
    case Protocol::masked:
      fail("{} is a masked array, whose mask would be ignored: use transform()", array.name);
    default:
      return false;
  }
}

/// Runs `borrow`, and turns what the object's own code raises about itself into InvalidInput.
template <class Borrow>
void borrow_or_refuse(nb::handle object, const Array& array, const Borrow& borrow) {
  std::string reason = "it describes itself with values of the wrong type";
  try {
    return calling_python(borrow);
  } catch (const nb::cast_error&) {  // NOLINT(bugprone-empty-catch): it has no more to say.
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception) || error.matches(PyExc_MemoryError)) throw;
    reason = nb::str(error.value()).c_str();
  }
  fail("{} is a {} that cannot be borrowed: {}", array.name, nb::inst_name(object).c_str(), reason);
}

/// Throws unless the elements lie one after the other, and are doubles or integers.
void require_plain(const Array& array) {
  if (array.scale_and_offset || array.kind == '?' ||
      (array.kind == 'f' && array.item_bytes != sizeof(double))) {
    fail("{} must be float64 or integers, but is {}", array.name,
         array.scale_and_offset ? "scaled" : array.type_name());
  }
  if (!array.strides.empty()) fail("{} is not C-contiguous, so it cannot be used without a copy", array.name);
  if (array.size > 0 && array.address % array.item_bytes != 0)
    fail("{} is not aligned to its elements", array.name);
}

std::string describe_shape(const Array& array) { return nb::repr(tuple_of(array.shape)).c_str(); }

}  // namespace

Stream to_stream(nb::handle stream) {
  std::uintptr_t handle = 0;
  if (PyLong_Check(stream.ptr()) && nb::try_cast(stream, handle)) return Stream(handle);
  // Those of PyTorch and CuPy, then the standard protocol, then numba's.
  if (nb::hasattr(stream, "cuda_stream")) return Stream(nb::cast<std::uintptr_t>(stream.attr("cuda_stream")));
  if (nb::hasattr(stream, "ptr")) return Stream(nb::cast<std::uintptr_t>(stream.attr("ptr")));
  if (nb::hasattr(stream, "__cuda_stream__")) {
    nb::object described = stream.attr("__cuda_stream__");
    if (PyCallable_Check(described.ptr())) described = described();
    return Stream(nb::cast<std::uintptr_t>(described[1]));
  }
  if (nb::hasattr(stream, "handle") && nb::try_cast(nb::int_(stream), handle)) return Stream(handle);
  fail("stream must be a CUDA stream or its handle, not {}", nb::repr(stream).c_str());
}

void Array::ReleaseBuffer::operator()(Py_buffer* buffer) const {
  PyBuffer_Release(buffer);
  delete buffer;
}

std::string Array::type_name() const {
  if (kind == '?') return "of another type or byte order";
  return fmt::format("{}{}", kind == 'f' ? "float" : kind == 'i' ? "int" : "uint", 8 * item_bytes);
}

std::int64_t Array::stride(std::size_t axis) const {
  if (!strides.empty()) return strides[axis];
  std::int64_t bytes = item_bytes;
  for (std::size_t later = axis + 1; later < shape.size() && size > 0; ++later) bytes *= shape[later];
  return bytes;
}

void Array::announce_write() const {
  if (!tensor) return;
  calling_python([&] {
    // Tensors made in inference mode have no version.
    if (!tensor.attr(names().is_inference)().is(nb::handle(Py_True))) Torch::get().increment_version(tensor);
  });
}

DeviceView Array::view(std::optional<std::uint64_t> id) const {
  require_plain(*this);
  const int integer = std::countr_zero(static_cast<unsigned>(item_bytes)) + (kind == 'u' ? 4 : 0);
  const ElementType type = kind == 'f' ? ElementType::f64 : static_cast<ElementType>(integer);
  return DeviceView({.address = address,
                     .type = type,
                     .shape = {&size, 1},
                     .read_only = read_only,
                     .stream = stream,
                     .id = id});
}

std::span<const std::uint64_t> Array::words() const {
  require_plain(*this);
  if (item_bytes != sizeof(std::uint64_t)) fail("{} must have 64 bits, but is {}", name, type_name());
  return {reinterpret_cast<const std::uint64_t*>(address), static_cast<std::size_t>(size)};
}

Borrowed::Borrowed(std::span<const nb::handle> objects, std::span<const char* const> names, nb::handle stream)
    : arrays_(objects.size()) {
  if (objects[0].is_none()) fail("{} is None", names[0]);
  std::optional<Stream> chosen;
  Common common;
  if (!stream.is_none()) chosen = to_stream(stream);
  std::vector<nb::object> waiting(objects.size());
  for (std::size_t index = 0; index < objects.size(); ++index) {
    if (objects[index].is_none()) continue;
    Array& array = arrays_[index].emplace(Array{.name = names[index]});
    nb::object object = nb::borrow(objects[index]);
    if (protocol_of(object) == Protocol::scaled) {
      array.scale_and_offset = {nb::cast<double>(object.attr("scale")),
                                nb::cast<double>(object.attr("offset"))};
      object = object.attr("values");
    }
    borrow_or_refuse(object, array, [&] {
      if (!borrow_directly(object, array, common)) waiting[index] = object;
    });
    if (!chosen && array.stream) chosen = Stream(*array.stream);
  }
  stream_ = chosen.value_or(Stream());

  for (std::size_t index = 0; index < objects.size(); ++index) {
    if (!arrays_[index]) continue;
    Array& array = *arrays_[index];
    if (waiting[index]) {
      borrow_or_refuse(waiting[index], array, [&] { borrow_dlpack(waiting[index], array, stream_); });
      if (protocol_of(waiting[index]) == Protocol::immutable_dlpack) array.read_only = true;
    }
    const Array& first = *arrays_[0];
    if (array.on_device != first.on_device) {
      fail("{} is on a GPU, but {} is on the host", (first.on_device ? first : array).name,
           (first.on_device ? array : first).name);
    }
    if (array.shape != first.shape) {
      fail("{} has shape {}, but {} has shape {}", array.name, describe_shape(array), first.name,
           describe_shape(first));
    }
  }
  if (!stream.is_none() && !on_device()) fail("a stream was given, but the arrays are on the host");
}

}  // namespace warpsmith::python
