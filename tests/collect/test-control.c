#include "control/control-client.h"
#include "control/control-server.h"
#include "control/control-socket.h"
#include "fd.h"
#include "result-dir.h"

#include <poll.h>
#include <sys/stat.h>

typedef struct {
  const char *dir, *command;
  char *answer;
  int is_done;
} Request;

static CalorControlAnswer echo(const char *command, gpointer user_data)
{
  return (CalorControlAnswer){ g_strdup(command), .is_refusal = g_str_equal(command, "no") };
}

static gpointer send_request(gpointer data)
{
  Request *request = data;
  g_autoptr(GError) error = NULL;

  int fd = -1;
  request->answer = calor_control_ask(request->dir, request->command, &fd, &error);
  if (request->answer)
    calor_control_await(fd);
  if (error)
    request->answer = g_strconcat("error: ", strrchr(error->message, ' ') + 1, NULL);
  g_atomic_int_set(&request->is_done, TRUE);
  return NULL;
}

static void assert_answer(CalorControlServer *server, const char *dir, const char *command,
                          const char *expected)
{
  Request request = { dir, command };
  GThread *client = g_thread_new("client", send_request, &request);

  while (!g_atomic_int_get(&request.is_done))
    if (poll(&(struct pollfd){ calor_control_server_fd(server), POLLIN }, 1, 10) > 0)
      calor_control_server_serve(server, echo, NULL);
  g_thread_join(client);
  g_assert_cmpstr(request.answer, ==, expected);
  g_free(request.answer);
}

static void test_serves_past_a_silent_client_on_a_long_path(void)
{
  g_autofree char *top = g_dir_make_tmp("calor-test-XXXXXX", NULL);
  g_autofree char *name = g_strnfill(200, 'x');
  g_autofree char *dir = g_build_filename(top, name, NULL);
  g_autofree char *path = g_build_filename(dir, CALOR_CONTROL_SOCKET_NAME, NULL);
  struct stat status;

  g_assert_cmpint(mkdir(dir, 0700), ==, 0);
  CalorControlServer *server = calor_control_server_new(dir, NULL);
  g_assert_cmpint(stat(path, &status), ==, 0);
  g_assert_cmpuint(status.st_mode & 0777, ==, 0600);

  g_auto(CalorFd) silent = calor_control_socket_open(dir, CALOR_CONTROL_CONNECT);
  g_assert_cmpint(silent, >=, 0);
  assert_answer(server, dir, "status", "status");
  assert_answer(server, dir, "no", "error: no");
  calor_control_server_free(server);
  g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
  calor_result_dir_discard(top);
}

static void test_folder_that_takes_no_socket(void)
{
  g_autoptr(GError) error = NULL;

  g_assert_null(calor_control_server_new("/proc/self", &error));
  g_assert_nonnull(strstr(error->message, "-command will not reach"));
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/control/serves", test_serves_past_a_silent_client_on_a_long_path);
  g_test_add_func("/control/no-socket", test_folder_that_takes_no_socket);
  return g_test_run();
}
