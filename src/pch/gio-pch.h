/* Precompiled, since parsing it takes a third of the time of most files. */
#include <gio/gio.h>
