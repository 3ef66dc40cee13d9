/* The application: one window in each process, so that a run gets the environment and the folder
 * from which its window was started. */
#pragma once

#include <adwaita.h>

/* Each may be NULL. */
typedef struct {
  char **paths;
  char *view, *function;
} CalorStartRequest;

void calor_start_request_clear(CalorStartRequest *request);

/* `request` outlives the application. */
GApplication *calor_application_new(const CalorStartRequest *request);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalorStartRequest, calor_start_request_clear)
