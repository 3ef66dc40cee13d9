/* Precompiled, since parsing it takes half of the time of most files of the window. */
#include <adwaita.h>
