#include "view.h"

#include "interpreter-name.h"
#include "system-code.h"

#define N_KEPT_VIEWS 4

typedef enum {
  ROLE_USER,
  ROLE_SCRIPT, /* user code that an interpreter runs */
  ROLE_SYSTEM,
  ROLE_INTERPRETER, /* system code, which a script does not call but is run by */
  ROLE_OPENMP,      /* system code that calls the bodies of regions and tasks */
  ROLE_INTERRUPT,   /* system code that the program did not call */
  ROLE_STAND_IN,    /* always shown */
  ROLE_CHARGED,     /* never shown, unless nothing else is */
} Role;

/* Where the reading of a stack stands after one of its frames. */
typedef struct {
  guint32 node;          /* the last one that was kept */
  guint32 forker;        /* within the OpenMP runtime, the one before that; else 0 */
  gboolean has_code : 1; /* more than a stand-in was kept */
  gboolean is_in_user : 1;
  gboolean is_in_script : 1;
} Walk;

typedef struct {
  const CalorProfile *profile;
  const CalorFilter *modes;
  guint8 *roles; /* by function */
  GArray *nodes; /* CalorNode in order of making, with no end */
} Builder;

static Role module_role(const CalorModule *module)
{
  if (calor_is_python_runtime(module->path))
    return ROLE_INTERPRETER;
  return calor_is_openmp_runtime(module->name) ? ROLE_OPENMP : ROLE_SYSTEM;
}

static guint8 *find_roles(const CalorProfile *profile, const CalorFilter *modes)
{
  guint8 *roles = g_new0(guint8, profile->functions->len);
  g_autofree guint8 *system_roles = g_new0(guint8, profile->modules->len);
  for (guint32 module = 1; module < profile->modules->len; module++)
    system_roles[module] = module_role(profile->modules->pdata[module]);
  for (guint32 function = 1; function < profile->functions->len; function++) {
    const CalorFunctionEntity *entity = profile->functions->pdata[function];
    const CalorModule *module = calor_function_module(profile, function);
    if (module->is_stand_in)
      roles[function] = ROLE_STAND_IN;
    else if (module->is_system && modes->call_stack_mode != CALOR_STACKS_ALL)
      roles[function] = calor_is_interrupt_entry(entity->info.name)
                            ? ROLE_INTERRUPT
                            : system_roles[module->entity.id];
    else if (calor_is_script_function(entity))
      roles[function] = ROLE_SCRIPT;
    for (guint i = 0; i < modes->charged->len; i++) {
      CalorGroup group = g_array_index(modes->charged, CalorGroup, i);
      if (group.id == (group.grouping == CALOR_BY_MODULE ? module->entity.id : function))
        roles[function] = ROLE_CHARGED;
    }
  }
  return roles;
}

static guint32 end_site(const Builder *builder, const CalorAddress *address)
{
  return address->first_site + (builder->modes->show_inlines ? address->n_sites : 1);
}

/* Equal nodes are not merged: queries sum by group anyway, and a lookup for each would cost more
 * than all the rest of making a view. */
static guint32 add_node(Builder *builder, guint32 parent, guint32 site)
{
  CalorNode node = { parent, site };
  return g_array_append_val(builder->nodes, node)->len - 1;
}

/* An outlined body takes the place of the call that forked it, so that a directive adds no level
 * to the call tree. */
static guint32 body_parent(const Builder *builder, guint32 forker, guint32 function)
{
  const CalorNode *node = &g_array_index(builder->nodes, CalorNode, forker);
  return calor_site(builder->profile, node->site)->function == function ? node->parent : forker;
}

static Walk step(Builder *builder, Walk walk, const CalorAddress *address, gboolean is_in_mpi)
{
  gboolean keeps_entries = builder->modes->call_stack_mode == CALOR_STACKS_USER_PLUS_ONE;
  for (guint32 site = address->first_site; site < end_site(builder, address); site++) {
    guint32 function = calor_site(builder->profile, site)->function;
    Role role = builder->roles[function];
    gboolean is_script = role == ROLE_SCRIPT;
    if (is_script)
      role = ROLE_USER;
    if (role == ROLE_INTERPRETER)
      role = walk.is_in_script ? ROLE_CHARGED : ROLE_SYSTEM;
    if (role == ROLE_USER && is_in_mpi && builder->modes->call_stack_mode != CALOR_STACKS_ALL)
      role = ROLE_SYSTEM;
    if (role == ROLE_OPENMP && walk.forker == 0)
      walk.forker = walk.node;
    walk.is_in_user &= role != ROLE_INTERRUPT;
    if (role == ROLE_CHARGED || role == ROLE_INTERRUPT
        || ((role == ROLE_SYSTEM || role == ROLE_OPENMP) && !(keeps_entries && walk.is_in_user)))
      continue;
    if (role == ROLE_USER && walk.forker != 0) {
      walk.node = body_parent(builder, walk.forker, function);
      walk.forker = 0;
    }
    walk.node = add_node(builder, walk.node, site);
    walk.has_code |= role != ROLE_STAND_IN;
    walk.is_in_user = role == ROLE_USER;
    walk.is_in_script = is_script;
  }
  return walk;
}

/* A stack of which nothing was kept keeps its leaf. */
static guint32 leaf_node(Builder *builder, Walk walk, const CalorAddress *address)
{
  guint32 function = calor_site(builder->profile, address->first_site)->function;
  if (walk.has_code || builder->roles[function] == ROLE_STAND_IN)
    return walk.node;
  for (guint32 site = address->first_site; site < end_site(builder, address); site++)
    walk.node = add_node(builder, walk.node, site);
  return walk.node;
}

/* Addresses and their sites lie all over memory. GCC drops a call that only prefetches. */
G_ALWAYS_INLINE static inline void fetch_ahead(const CalorProfile *profile, const CalorRunData *run,
                                               guint32 stack)
{
  if (stack + 16 >= run->stream->stacks->len)
    return;
  __builtin_prefetch(calor_address(profile, run->stacks[stack + 16].address));
  __builtin_prefetch(
      calor_site(profile, calor_address(profile, run->stacks[stack + 8].address)->first_site));
}

static guint32 *read_run(Builder *builder, const CalorRunData *run)
{
  guint n_stacks = run->stream->stacks->len;
  const CalorStack *stacks = (const CalorStack *)run->stream->stacks->data;
  g_autofree Walk *walks = g_new(Walk, n_stacks);
  guint32 *leaves = g_new(guint32, n_stacks);
  for (guint32 stack = 0; stack < n_stacks; stack++) {
    fetch_ahead(builder->profile, run, stack);
    __builtin_prefetch(&walks[stacks[MIN(stack + 16, n_stacks - 1)].parent]);
    guint32 parent = stacks[stack].parent;
    const CalorAddress *address = calor_address(builder->profile, run->stacks[stack].address);
    const CalorStackInfo *info = &run->stacks[stack];
    Walk walk = parent != 0 ? walks[parent] : (Walk){ 0 };
    if (info->entry_point != 0 && builder->modes->call_stack_mode == CALOR_STACKS_USER_PLUS_ONE)
      walk =
          step(builder, walk, calor_address(builder->profile, info->entry_point), info->is_in_mpi);
    walks[stack] = step(builder, walk, address, info->is_in_mpi);
    leaves[stack] = leaf_node(builder, walks[stack], address);
  }
  return leaves;
}

/* Parents come before their children in the builder's table, so two sweeps do without a walk. */
static void number_depth_first(CalorView *view, const CalorProfile *profile, GArray *nodes)
{
  const CalorNode *built = (const CalorNode *)nodes->data;
  view->n_nodes = nodes->len;
  g_autofree guint32 *sizes = g_new0(guint32, view->n_nodes);
  for (guint32 old = view->n_nodes - 1; old > 0; old--)
    sizes[built[old].parent] += ++sizes[old];

  g_autofree guint32 *numbers = g_new0(guint32, view->n_nodes);
  view->nodes = g_new(CalorNode, view->n_nodes);
  /* While its children are placed, a node's end is the next free number below it. */
  view->nodes[0] = (CalorNode){ .end = 1 };
  for (guint32 old = 1; old < view->n_nodes; old++) {
    guint32 parent = numbers[built[old].parent];
    guint32 node = numbers[old] = view->nodes[parent].end;
    view->nodes[parent].end += sizes[old];
    view->nodes[node] = (CalorNode){ parent, built[old].site, node + 1 };
  }
  for (guint run = 0; run < profile->runs->len; run++) {
    guint32 *leaves = view->leaves->pdata[run];
    guint n_stacks = g_array_index(profile->runs, CalorRunData, run).stream->stacks->len;
    for (guint32 stack = 0; stack < n_stacks; stack++)
      leaves[stack] = numbers[leaves[stack]];
  }
}

static CalorLeaf *order_stacks(const guint32 *leaves, const GArray *sampled)
{
  const guint32 *stacks = (const guint32 *)sampled->data;
  if (sampled->len == 0)
    return NULL;
  g_autofree guint32 *nodes = g_new(guint32, sampled->len);
  guint32 lowest = G_MAXUINT32, highest = 0;
  for (guint32 i = 0; i < sampled->len; i++) {
    nodes[i] = leaves[stacks[i]];
    lowest = MIN(lowest, nodes[i]);
    highest = MAX(highest, nodes[i]);
  }
  g_autofree guint32 *places = g_new0(guint32, highest - lowest + 2);
  for (guint32 i = 0; i < sampled->len; i++)
    places[nodes[i] - lowest + 1]++;
  for (guint32 i = 1; i <= highest - lowest; i++)
    places[i] += places[i - 1];
  CalorLeaf *order = g_new(CalorLeaf, sampled->len);
  for (guint32 i = 0; i < sampled->len; i++)
    order[places[nodes[i] - lowest]++] = (CalorLeaf){ i, stacks[i], nodes[i] };
  return order;
}

static CalorView *view_new(const CalorProfile *profile, const CalorFilter *filter)
{
  CalorView *view = g_atomic_rc_box_new0(CalorView);
  view->modes = calor_filter_copy(filter);
  view->leaves = g_ptr_array_new_with_free_func(g_free);
  g_autofree guint8 *roles = find_roles(profile, filter);
  g_autoptr(GArray) nodes = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(CalorNode)), 1);
  Builder builder = { profile, filter, roles, nodes };
  for (guint run = 0; run < profile->runs->len; run++)
    g_ptr_array_add(view->leaves,
                    read_run(&builder, &g_array_index(profile->runs, CalorRunData, run)));
  number_depth_first(view, profile, nodes);
  view->orders = g_ptr_array_new_with_free_func(g_free);
  for (guint run = 0; run < profile->runs->len; run++) {
    const GArray *sampled = g_array_index(profile->runs, CalorRunData, run).samples.stacks;
    g_ptr_array_add(view->orders, order_stacks(view->leaves->pdata[run], sampled));
  }
  return view;
}

static gboolean has_modes(gconstpointer view, gconstpointer filter)
{
  const CalorFilter *a = ((const CalorView *)view)->modes;
  const CalorFilter *b = filter;
  return a->call_stack_mode == b->call_stack_mode && !a->show_inlines == !b->show_inlines
         && a->charged->len == b->charged->len
         && (a->charged->len == 0
             || memcmp(a->charged->data, b->charged->data, a->charged->len * sizeof(CalorGroup))
                    == 0);
}

CalorView *calor_view_get(CalorProfile *profile, const CalorFilter *filter)
{
  g_mutex_lock(&profile->lock);
  guint index = 0;
  CalorView *view = g_ptr_array_find_with_equal_func(profile->views, filter, has_modes, &index)
                        ? g_ptr_array_steal_index(profile->views, index)
                        : view_new(profile, filter);
  g_ptr_array_insert(profile->views, 0, g_atomic_rc_box_acquire(view));
  if (profile->views->len > N_KEPT_VIEWS)
    g_ptr_array_set_size(profile->views, N_KEPT_VIEWS);
  g_mutex_unlock(&profile->lock);
  return view;
}

static void view_clear(gpointer data)
{
  CalorView *view = data;
  g_free(view->nodes);
  g_ptr_array_unref(view->leaves);
  g_ptr_array_unref(view->orders);
  calor_filter_free(view->modes);
}

void calor_view_unref(CalorView *view)
{
  g_atomic_rc_box_release_full(view, view_clear);
}
