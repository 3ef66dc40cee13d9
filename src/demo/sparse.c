/* Heat spreading through a grainy plate: one implicit step, solved by conjugate gradients on a
 * sparse matrix with OpenMP.
 *
 * It has a fault for the profiler to find: the solver is parallel, but assemble_matrix() is not,
 * and more cores do nothing for it. Its rows are independent, so put `#pragma omp parallel for`
 * before its loop and profile again. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

enum {
  SIDE = 420,
  N_ROWS = SIDE * SIDE,
  N_SIDES = 4,
  N_GRAINS = 401,
  MAX_ITERATIONS = 1000,
};

typedef double Vector[N_ROWS];

/* Compressed sparse rows. Each row starts with its diagonal. */
static struct {
  int row_start[N_ROWS + 1];
  int column[N_ROWS * (N_SIDES + 1)];
  double value[N_ROWS * (N_SIDES + 1)];
} matrix;

static struct {
  double x, y;
} grains[N_GRAINS];

static Vector temperature, residual, direction, product;

static int count_neighbours(int row)
{
  return (row % SIDE > 0) + (row % SIDE < SIDE - 1) + (row >= SIDE) + (row < N_ROWS - SIDE);
}

NOINLINE static void lay_out_plate(void)
{
  for (int i = 0; i < N_GRAINS; i++) {
    grains[i].x = SIDE * fmod(i * 0.754877, 1);
    grains[i].y = SIDE * fmod(i * 0.569840, 1);
  }
  for (int row = 0; row < N_ROWS; row++)
    matrix.row_start[row + 1] = matrix.row_start[row] + 1 + count_neighbours(row);
}

/* Two cells exchange more heat the closer their common edge is to the grains. */
NOINLINE static void assemble_matrix(void)
{
  static const int step_x[N_SIDES] = { 0, -1, 1, 0 }, step_y[N_SIDES] = { -1, 0, 0, 1 };

  for (int row = 0; row < N_ROWS; row++) {
    int diagonal = matrix.row_start[row], entry = diagonal;

    matrix.column[diagonal] = row;
    matrix.value[diagonal] = 1;
    for (int side = 0; side < N_SIDES; side++) {
      int x = row % SIDE + step_x[side], y = row / SIDE + step_y[side];
      double edge_x = x - step_x[side] / 2.0, edge_y = y - step_y[side] / 2.0, conductance = 0;

      if (x < 0 || x == SIDE || y < 0 || y == SIDE)
        continue;
      for (int i = 0; i < N_GRAINS; i++) {
        double dx = grains[i].x - edge_x, dy = grains[i].y - edge_y;
        conductance += 2000 / (50 + dx * dx + dy * dy);
      }
      matrix.column[++entry] = y * SIDE + x;
      matrix.value[entry] = -conductance;
      matrix.value[diagonal] += conductance;
    }
  }
}

/* Returns the dot product of the two. */
NOINLINE static double multiply(const Vector from, Vector to)
{
  double dot = 0;

#pragma omp parallel for reduction(+ : dot)
  for (int row = 0; row < N_ROWS; row++) {
    double sum = 0;

    for (int entry = matrix.row_start[row]; entry < matrix.row_start[row + 1]; entry++)
      sum += matrix.value[entry] * from[matrix.column[entry]];
    to[row] = sum;
    dot += sum * from[row];
  }
  return dot;
}

/* Returns the square of the residual that is left. */
NOINLINE static double advance(double distance)
{
  double square = 0;

#pragma omp parallel for reduction(+ : square)
  for (int row = 0; row < N_ROWS; row++) {
    temperature[row] += distance * direction[row];
    residual[row] -= distance * product[row];
    square += residual[row] * residual[row];
  }
  return square;
}

NOINLINE static void turn(double inertia)
{
#pragma omp parallel for
  for (int row = 0; row < N_ROWS; row++)
    direction[row] = residual[row] + inertia * direction[row];
}

/* Starts with all the heat in one cell, and returns the number of iterations. */
NOINLINE static int solve(int heated_row)
{
  double square = 1;
  int n_iterations = 0;

  residual[heated_row] = direction[heated_row] = 1;
  for (; n_iterations < MAX_ITERATIONS && square > 1e-24; n_iterations++) {
    double last_square = square;

    square = advance(square / multiply(direction, product));
    turn(square / last_square);
  }
  return n_iterations;
}

int main(void)
{
  const int centre = SIDE / 2 * SIDE + SIDE / 2;

  printf("Assembling a matrix of %d rows\n", N_ROWS);
  fflush(stdout);
  lay_out_plate();
  assemble_matrix();
  int n_iterations = solve(centre);
  printf("After %d iterations the centre keeps %.3f%% of its heat\n", n_iterations,
         100 * temperature[centre]);
  return EXIT_SUCCESS;
}
