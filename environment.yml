# The toolchain and the libraries that ./dev installs under build/conda when micromamba is on the path.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=14.4.0
  - sysroot_linux-64=2.28
  - cmake=4.4.4
  - ninja=1.11.1
  - ccache=4.14
  - lld=22.1.0
  - llvmdev=22.1.0
  - clangdev=22.1.0
  - zlib=1.3.2
  - zstd=1.5.7
  - proj=9.9.0
  - libsqlite=3.53.4=h0737f62_102  # A build without ICU, which would add 35 MB to a wheel.
  - libtiff=4.7.2
  - cli11=2.7.2
  - eigen=3.4.0
  - fast_float=8.1.0
  - fmt=10.2.1
  - nlohmann_json=3.12.0
  - tbb-devel=2021.13.0
  - xxhash=0.8.3
  - gmock=1.17.0
  - gtest=1.17.0
  - python=3.12
  - pip
  - time=1.10
