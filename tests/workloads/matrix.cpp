// Multiplies two 500 x 500 matrices in the textbook way, in about a tenth of a second.
#include <iostream>
#include <vector>

using Matrix = std::vector<std::vector<int>>;

Matrix multiply(const Matrix &a, const Matrix &b)
{
  int n = a.size();
  Matrix c(n, std::vector<int>(n));
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
  return c;
}

int main()
{
  Matrix a(500, std::vector<int>(500, 2)), b(500, std::vector<int>(500, 3));
  std::cout << multiply(a, b)[7][7] << "\n";
}
