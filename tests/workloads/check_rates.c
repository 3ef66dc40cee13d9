/* Correct programs that each keep a thread checker busy with one thing; argv[1] picks it. */
#include <pthread.h>
#include <string.h>

enum {
  N_CELLS = 100000,
  N_STEPS = 60,
  N_LOCKINGS = 400000,
  N_TASKS = 40000,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
double cells[2][N_CELLS];
long count;

static void stencil(void)
{
  for (int step = 0; step < N_STEPS; step++) {
#pragma omp parallel for
    for (int i = 1; i < N_CELLS - 1; i++)
      cells[step % 2][i] = (cells[1 - step % 2][i - 1] + cells[1 - step % 2][i + 1]) / 2;
  }
}

static void mutex(void)
{
#pragma omp parallel for
  for (int i = 0; i < N_LOCKINGS; i++) {
    pthread_mutex_lock(&lock);
    count++;
    pthread_mutex_unlock(&lock);
  }
}

static void critical(void)
{
#pragma omp parallel for
  for (int i = 0; i < N_LOCKINGS; i++) {
#pragma omp critical
    count++;
  }
}

static void tasks(void)
{
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < N_TASKS; i++) {
#pragma omp task
    cells[0][i] = i;
  }
}

int main(int argc, char **argv)
{
  static const struct {
    const char *name;
    void (*run)(void);
  } scenes[] = {
    { "stencil", stencil }, { "mutex", mutex }, { "critical", critical }, { "tasks", tasks }
  };

  for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++)
    if (strcmp(argv[1], scenes[i].name) == 0)
      scenes[i].run();
}
