// Compiling this keeps g++ busy for seconds, with deep stacks in stripped code.
#include <iostream>
#include <regex>
#include <string>

int main(int argc, char **argv)
{
  const std::regex pattern(argc > 1 ? argv[1] : "([a-z]+)=([0-9]+)");
  std::smatch match;

  for (std::string line; std::getline(std::cin, line);)
    if (std::regex_search(line, match, pattern))
      std::cout << std::regex_replace(line, pattern, "$2=$1") << '\n';
  return 0;
}
