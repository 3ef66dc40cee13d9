#include "deploy.h"

#include "bundle.h"
#include "connection-private.h"
#include "failure.h"
#include "shell.h"

#define SUPPORTED_MACHINE "Linux x86_64"

/* $1 is the folder for copies or empty, $2 the name of this one, $3 what -version prints. */
#define LOCATE                                                                                     \
  "export LC_ALL=C; folder=${1:-${XDG_CACHE_HOME:-$HOME/.cache}/calor}; copy=$folder/$2; "         \
  "version=$3; "                                                                                   \
  "fits() { [ \"$(\"$1\" -version)\" = \"$version\" ]; }; "

#define FIND_SCRIPT                                                                                \
  LOCATE "for program in \"$(command -v calor)\" \"$copy/bin/calor\"; do "                         \
         "if fits \"$program\"; then echo \"$program\"; break; fi; done"

/* $4 has tar's options. A copy gets its name only once it is whole and has run, so two that are
 * sent at once do not meet. An agent may need more of glibc than calor does. */
#define INSTALL_SCRIPT                                                                             \
  LOCATE "mkdir -p \"$folder\" && draft=$(mktemp -d \"$folder/.arriving-XXXXXX\") || exit 1; "     \
         "trap 'rm -rf \"$draft\"' EXIT; mkdir \"$draft/new\" && cd \"$draft/new\" && "            \
         "tar $4 - --strip-components=1 --no-same-owner -m && fits bin/calor || exit 1; "          \
         "if find . -name 'libcalor-*.so' -exec ldd {} + 2>&1 | grep 'GLIBC.*not found' >&2; "     \
         "then exit 1; fi; fits \"$copy/bin/calor\" 2>/dev/null || "                               \
         "{ rm -rf \"$copy\" && mv -T \"$draft/new\" \"$copy\"; } || "                             \
         "fits \"$copy/bin/calor\" || exit 1; echo \"$copy/bin/calor\""

static void explain(const CalorConnection *connection, const CalorBundle *bundle, GError **error)
{
  const char *libc = calor_connection_facts(connection)->libc;

  if (error && *error && strstr((*error)->message, "GLIBC_")) {
    g_clear_error(error);
    g_set_error(error, CALOR_REMOTE_ERROR, CALOR_REMOTE_ERROR_FAILED,
                "its %s is too old for this build; %s", *libc ? libc : "C library",
                bundle->tarball ? "build Calor there, and put it on the PATH"
                                : "make a portable one with build-aux/portable, and copy its "
                                  "tarball into ~/.local/share/calor on this machine");
  } else {
    calor_failure_add_remedy(error, CALOR_REMOTE_ERROR_FAILED,
                             "name a folder there that can hold programs with -target-install-dir");
    calor_failure_add_remedy(error, CALOR_REMOTE_ERROR_DISK_FULL,
                             "make room there, or name another folder with -target-install-dir");
    calor_failure_add_remedy(error, CALOR_REMOTE_ERROR_DROPPED, "try again");
  }
}

static char *install(CalorConnection *connection, const CalorBundle *bundle,
                     const char *const *arguments, GCancellable *cancellable, GError **error)
{
  const char *machine = calor_connection_facts(connection)->machine;

  if (!g_str_equal(machine, SUPPORTED_MACHINE)) {
    g_set_error(error, CALOR_REMOTE_ERROR, CALOR_REMOTE_ERROR_FAILED,
                "it is %s, and Calor runs on " SUPPORTED_MACHINE, machine);
    return NULL;
  }

  g_autoptr(CalorShell) shell = calor_shell_start(connection, CALOR_SHELL_PLAIN, INSTALL_SCRIPT,
                                                  arguments, cancellable, error);
  char *program = NULL;
  if (!shell)
    return NULL;
  if (calor_bundle_write(bundle, shell->input, cancellable, error))
    program = calor_shell_finish(shell, cancellable, error);
  else
    calor_shell_explain(shell, cancellable, error);
  if (!program)
    explain(connection, bundle, error);
  return program;
}

char *calor_deploy(CalorConnection *connection, const CalorDeployment *deployment,
                   GCancellable *cancellable, GError **error)
{
  if (!calor_connection_address(connection))
    return g_strdup(deployment->program);

  g_autoptr(CalorBundle) bundle = calor_bundle_find(deployment->program, error);
  if (!bundle)
    return NULL;

  g_autofree char *folder =
      deployment->install_dir ? calor_shell_path(connection, deployment->install_dir) : NULL;
  g_autofree char *name = g_strconcat("collector-" CALOR_VERSION "-", bundle->fingerprint, NULL);
  const char *version = "calor " CALOR_VERSION;
  const char *const *arguments =
      CALOR_WORDS(folder ?: "", name, version, bundle->tarball ? "-xzf" : "-xf");
  char *program = calor_shell_run(connection, FIND_SCRIPT, arguments, cancellable, error);

  if (program && !*program) {
    g_autofree char *text = g_strdup_printf("Copying %s to %s", bundle->tarball ?: "the collector",
                                            calor_connection_name(connection));
    if (deployment->announce)
      deployment->announce(text, deployment->user_data);
    g_free(program);
    program = install(connection, bundle, arguments, cancellable, error);
  }
  if (!program)
    g_prefix_error(error, "cannot put the collector on %s: ", calor_connection_name(connection));
  return program;
}
