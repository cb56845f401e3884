warpsmith_layer(emit dependency::llvm TBB::tbb)

# libdevice is assembled into the library, so that an installed program needs no path of the build machine.
# ccache does not see through .incbin, so the file's hash goes on the command line.
file(SHA256 ${WARPSMITH_LIBDEVICE} libdevice_hash)
set_source_files_properties(codegen/libdevice.cpp PROPERTIES
  COMPILE_DEFINITIONS "WARPSMITH_LIBDEVICE=\"${WARPSMITH_LIBDEVICE}\";WARPSMITH_LIBDEVICE_HASH=h${libdevice_hash}"
  OBJECT_DEPENDS ${WARPSMITH_LIBDEVICE})
