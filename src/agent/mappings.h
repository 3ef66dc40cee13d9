/* Tells the collector which code the loader has mapped, in order with the samples. */
#pragma once

/* Sends what has changed since the last call. It takes the loader's lock: not for the handler. */
void calor_mappings_update(void);
