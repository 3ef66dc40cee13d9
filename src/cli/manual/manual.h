/* What the build makes of the option table. Each goes to standard output. */
#pragma once

void calor_manual_write_page(void);
/* The lists that completion.bash reads. */
void calor_manual_write_completions(void);
