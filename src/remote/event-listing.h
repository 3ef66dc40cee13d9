/* The events that a host offers, as the collector there lists them. */
#pragma once

#include "deploy.h"

/* A line for each: the name, spaces, and what it counts. Status lines are among them. */
char *calor_event_listing_fetch(const char *system, CalorLogin login,
                                const CalorDeployment *deployment, GCancellable *cancellable,
                                GError **error);
