warpsmith_layer(base TBB::tbb)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS WARPSMITH_VERSION="${PROJECT_VERSION}")
