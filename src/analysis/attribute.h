/* What describes a group. */
#pragma once

#include "column.h"

/* For a grouping of code, `site` is one of the group's; else it is not used. */
CalorCell calor_group_attribute(const CalorProfile *profile, CalorGroup group, guint32 site,
                                CalorAttribute attribute);
