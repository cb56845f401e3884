// Prints a PTX file with a fence before each volatile store, and every other byte as it was.
#include <warpsmith/ptx.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 2) throw warpsmith::InvalidInput("usage: ptx_add_fences FILE");
  namespace ptx = warpsmith::ptx;
  ptx::Module module = ptx::parse_file(argv[1]);
  ptx::for_each(module.root(), ptx::Kind::instruction, [&](ptx::Node node) {
    if (node.opcode().starts_with("st.volatile")) module.insert_before(node, "fence.sc.gpu;");
  });
  std::cout << format(module);
} catch (const warpsmith::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
