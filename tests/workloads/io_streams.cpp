// Writes and reads a file through C++ streams.
#include <fstream>
#include <iostream>
#include <string>

int main()
{
  {
    std::ofstream out("streamed");
    for (int i = 0; i < 20000; i++)
      out << "line " << i << '\n';
  }
  std::ifstream in("streamed");
  size_t n_bytes = 0;
  for (std::string line; std::getline(in, line);)
    n_bytes += line.size() + 1;
  std::cout << "truth bytes " << n_bytes << '\n';
}
