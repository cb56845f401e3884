// What conda-forge's libraries call and a wheel does not carry. libraries.py links them to this instead.
#include <cstdlib>
#include <exception>
#include <new>
#include <sstream>

// libproj uses libcurl only to download grids, which Warpsmith turns off. The real one would bring OpenSSL,
// Kerberos and ICU with it.
extern "C" {
constexpr int curl_failed_to_start = 2;
void* curl_easy_init() { return nullptr; }
void curl_easy_cleanup(void* /*handle*/) {}
int curl_easy_setopt(void* /*handle*/, int /*option*/, ...) { return curl_failed_to_start; }
int curl_easy_getinfo(void* /*handle*/, int /*what*/, ...) { return curl_failed_to_start; }
int curl_easy_perform(void* /*handle*/) { return curl_failed_to_start; }
}

// Recent compilers call these functions of the C++ runtime, which that of GCC 8 lacks. Each is written here
// in terms of what it has.
void call_terminate(void* exception) asm("__cxa_call_terminate");
void throw_bad_array_new_length() asm("_ZSt28__throw_bad_array_new_lengthv");
void construct(std::ostringstream* stream) asm(
    "_ZNSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEEC1Ev");
void add_reference(const void* pointer) asm("_ZNSt15__exception_ptr13exception_ptr9_M_addrefEv");
void release(void* pointer) asm("_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv");

// The runtime's copy constructor and destructor of std::exception_ptr. The inline ones call the two above.
void copy_exception_ptr(void* copy, const void* pointer) asm("_ZNSt15__exception_ptr13exception_ptrC1ERKS0_");
void destroy_exception_ptr(void* pointer) asm("_ZNSt15__exception_ptr13exception_ptrD1Ev");

void call_terminate(void* /*exception*/) { std::terminate(); }
void throw_bad_array_new_length() { throw std::bad_array_new_length(); }
void construct(std::ostringstream* stream) { new (stream) std::ostringstream(std::ios::out); }
void release(void* pointer) { destroy_exception_ptr(pointer); }

void add_reference(const void* pointer) {
  void* never_destroyed = nullptr;
  copy_exception_ptr(static_cast<void*>(&never_destroyed), pointer);
}
