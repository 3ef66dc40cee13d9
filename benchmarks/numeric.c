/* A plain numeric loop: seconds of shallow stacks in a few lines of code. */
#include <math.h>
#include <stdio.h>

__attribute__((noinline)) static double integrate(double frequency)
{
  const int n_steps = 2000000;
  double sum = 0;

  for (int i = 0; i < n_steps; i++) {
    double x = (i + 0.5) / n_steps;
    sum += sin(frequency * x) / sqrt(1 + x * x);
  }
  return sum / n_steps;
}

int main(void)
{
  double total = 0;

  for (int frequency = 1; frequency <= 200; frequency++)
    total += integrate(frequency);
  printf("%f\n", total);
  return 0;
}
