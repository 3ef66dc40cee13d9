/* Sets the window's own environment, and keeps the user's for the programs that it starts. */
#pragma once

/* First of all, before there is a thread. It picks the renderer. */
void calor_environment_prepare(void);
/* Borrowed. */
char **calor_environment_of_user(void);
