/* The stacks of all runs as one tree of sites, read in a filter's modes. Immutable and shared. */
#pragma once

#include "filter.h"
#include "profile-private.h"

/* Nodes are numbered depth first from the root, 0, so a node's subtree ends before its `end`. All
 * but the root belong to one run. */
typedef struct {
  guint32 parent, site, end;
} CalorNode;

typedef struct {
  guint32 index; /* among the stacks that have samples */
  guint32 stack, node;
} CalorLeaf;

typedef struct {
  guint32 n_nodes;
  CalorNode *nodes;
  GPtrArray *leaves; /* for each run, guint32 by its stack: the node that gets the self time */
  GPtrArray *orders; /* for each run, CalorLeaf: those with samples, by rising node */
  CalorFilter *modes;
} CalorView;

/* The profile keeps the last few. */
CalorView *calor_view_get(CalorProfile *profile, const CalorFilter *filter);
void calor_view_unref(CalorView *view);
