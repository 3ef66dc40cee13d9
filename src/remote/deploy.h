/* Puts the collector on a host. */
#pragma once

#include "connection.h"

typedef struct {
  const char *program;     /* the path of calor on this machine */
  const char *install_dir; /* on the host; NULL for calor in its cache folder */
  /* Called before a copy is sent, which takes a while. It may be NULL. */
  void (*announce)(const char *text, gpointer user_data);
  gpointer user_data;
} CalorDeployment;

/* The path there of a calor of this version: the one on its PATH, one that was sent earlier, or
 * one that is sent now. On this machine it is `program`. */
char *calor_deploy(CalorConnection *connection, const CalorDeployment *deployment,
                   GCancellable *cancellable, GError **error);
