/* The user's preferences. data/org.calor.Calor.gschema.xml describes the keys. */
#pragma once

#include <gio/gio.h>

/* Borrowed. For the UI thread. */
GSettings *calor_settings_get(void);
