/* Tarjan's method: an edge to an ancestor in a depth-first search closes a loop, whose body is what
 * reaches that edge from below the ancestor. Where the ancestor dominates the edge, that is the
 * natural loop. A cycle with several entries becomes a loop at the first of them. */
#include "loop-nest.h"
#include "bisect.h"

typedef struct {
  guint32 first, last;         /* instructions */
  guint32 first_out, first_in; /* edges */
  guint32 order, end_order;    /* its descendants in the search have the orders between these */
  guint32 origin;              /* the last block that the search entered by a guess, or its root */
  guint32 merged_into;         /* a header around it, or 0 */
  guint32 loop;
  gboolean is_padding;
} Block;

typedef struct {
  guint32 from, to, next_out, next_in;
  gboolean is_guess;
} Edge;

/* Blocks and edges count from 1. */
typedef struct {
  GArray *instructions;
  const guint32 *block_of;
  Block *blocks;
  guint32 n_blocks;
  Edge *edges;
  guint32 n_edges;
  guint32 *by_order;
  guint32 n_ordered, n_switches;
  guint32 *pending; /* room for every block */
} Graph;

static const CalorInstruction *instruction(GArray *instructions, guint index)
{
  return &g_array_index(instructions, CalorInstruction, index);
}

guint calor_instruction_at(GArray *instructions, guint64 elf_address)
{
  guint n_begun =
      CALOR_BISECT(i, instructions->len, instruction(instructions, i)->elf_address <= elf_address);
  return MAX(n_begun, 1) - 1;
}

gboolean calor_instruction_jumps_within(GArray *instructions, const CalorInstruction *jump)
{
  const CalorInstruction *last = instruction(instructions, instructions->len - 1);
  return (jump->flow == CALOR_FLOW_JUMP || jump->flow == CALOR_FLOW_BRANCH)
         && jump->target_address != 0
         && jump->target_address >= instruction(instructions, 0)->elf_address
         && jump->target_address < last->elf_address + last->size;
}

guint32 *calor_blocks_find(GArray *instructions)
{
  guint32 *starts = g_new0(guint32, instructions->len + 1);
  starts[0] = 1;
  for (guint i = 0; i < instructions->len; i++) {
    const CalorInstruction *at = instruction(instructions, i);
    if (at->flow != CALOR_FLOW_NEXT && at->flow != CALOR_FLOW_CALL)
      starts[i + 1] = 1;
    if (calor_instruction_jumps_within(instructions, at))
      starts[calor_instruction_at(instructions, at->target_address)] = 1;
  }
  for (guint i = 1; i < instructions->len; i++)
    starts[i] += starts[i - 1];
  return starts;
}

static void add_edge(Graph *graph, guint32 from, guint32 to, gboolean is_guess)
{
  graph->edges[++graph->n_edges] =
      (Edge){ from, to, graph->blocks[from].first_out, graph->blocks[to].first_in, is_guess };
  graph->blocks[from].first_out = graph->blocks[to].first_in = graph->n_edges;
}

static void add_blocks(Graph *graph)
{
  for (guint i = 0; i < graph->instructions->len; i++) {
    Block *block = &graph->blocks[graph->block_of[i]];
    if (i == 0 || graph->block_of[i - 1] != graph->block_of[i])
      *block = (Block){ .first = i, .is_padding = i > 0 };
    block->last = i;
    block->is_padding &= instruction(graph->instructions, i)->is_padding;
  }
}

/* The search takes a block's last edge first, so it sees a switch's default before its cases. */
static void add_known_edges(Graph *graph)
{
  for (guint32 b = 1; b <= graph->n_blocks; b++) {
    const Block *block = &graph->blocks[b];
    const CalorInstruction *last = instruction(graph->instructions, block->last);
    if (last->flow != CALOR_FLOW_JUMP && last->flow != CALOR_FLOW_RETURN && b < graph->n_blocks
        && !(block->is_padding && block->first_in == 0))
      add_edge(graph, b, b + 1, FALSE);
    if (calor_instruction_jumps_within(graph->instructions, last))
      add_edge(graph, b,
               graph->block_of[calor_instruction_at(graph->instructions, last->target_address)],
               FALSE);
  }
}

/* A switch's table is not in the code. A block that nothing leads to is taken for a case of the
 * last switch before it. */
static void guess_cases(Graph *graph)
{
  guint32 last_switch = 0;
  for (guint32 b = 1; b <= graph->n_blocks; b++) {
    const Block *block = &graph->blocks[b];
    const CalorInstruction *last = instruction(graph->instructions, block->last);
    if (last_switch != 0 && block->first_in == 0 && !block->is_padding)
      add_edge(graph, last_switch, b, TRUE);
    if (last->flow == CALOR_FLOW_JUMP && last->target_address == 0) {
      last_switch = b;
      graph->n_switches++;
    }
  }
}

static void enter(Graph *graph, guint32 b, guint32 origin)
{
  graph->blocks[b].order = ++graph->n_ordered;
  graph->blocks[b].origin = origin;
  graph->by_order[graph->n_ordered] = b;
}

/* `next_edges` has, for each block, the edge that is yet to be taken. */
static void search(Graph *graph, guint32 root, guint32 *next_edges)
{
  guint depth = 0;
  enter(graph, root, root);
  for (graph->pending[depth++] = root; depth > 0;) {
    guint32 b = graph->pending[depth - 1];
    if (next_edges[b] == 0) {
      graph->blocks[b].end_order = graph->n_ordered;
      depth--;
      continue;
    }
    const Edge *edge = &graph->edges[next_edges[b]];
    next_edges[b] = edge->next_out;
    if (graph->blocks[edge->to].order == 0) {
      enter(graph, edge->to, edge->is_guess ? edge->to : graph->blocks[b].origin);
      graph->pending[depth++] = edge->to;
    }
  }
}

/* Handlers of exceptions, and the places where a cold part rejoins, are further roots. */
static void order_blocks(Graph *graph)
{
  g_autofree guint32 *next_edges = g_new0(guint32, graph->n_blocks + 1);
  for (guint32 b = 1; b <= graph->n_blocks; b++)
    next_edges[b] = graph->blocks[b].first_out;
  for (guint32 b = 1; b <= graph->n_blocks; b++) {
    if (graph->blocks[b].order == 0)
      search(graph, b, next_edges);
  }
}

static gboolean descends(const Block *block, const Block *ancestor)
{
  return block->order >= ancestor->order && block->order <= ancestor->end_order;
}

/* Among several switches a guess may be wrong, and must not make a loop by itself. */
static gboolean is_header(const Graph *graph, const Block *block)
{
  for (guint32 e = block->first_in; e != 0; e = graph->edges[e].next_in) {
    const Block *from = &graph->blocks[graph->edges[e].from];
    if (descends(from, block) && (graph->n_switches == 1 || from->origin == block->origin))
      return TRUE;
  }
  return FALSE;
}

/* The header of the outermost loop so far around a block, or the block itself. */
static guint32 find_outermost(Graph *graph, guint32 b)
{
  guint32 top = b;
  while (graph->blocks[top].merged_into != 0)
    top = graph->blocks[top].merged_into;
  for (guint32 next; b != top; b = next) {
    next = graph->blocks[b].merged_into;
    graph->blocks[b].merged_into = top;
  }
  return top;
}

static void add_loop(Graph *graph, GArray *loops, guint32 header)
{
  guint32 id = graph->blocks[header].loop = loops->len;
  CalorMachineLoop loop = { graph->blocks[header].first };
  g_array_append_val(loops, loop);
  guint n_pending = 0;
  for (graph->pending[n_pending++] = header; n_pending > 0;) {
    const Block *to = &graph->blocks[graph->pending[--n_pending]];
    for (guint32 e = to->first_in; e != 0; e = graph->edges[e].next_in) {
      guint32 b = find_outermost(graph, graph->edges[e].from);
      Block *block = &graph->blocks[b];
      if (b == header || !descends(block, &graph->blocks[header]))
        continue;
      block->merged_into = header;
      if (block->loop != 0)
        g_array_index(loops, CalorMachineLoop, block->loop).parent = id;
      else
        block->loop = id;
      graph->pending[n_pending++] = b;
    }
  }
}

/* An edge to an inner loop goes to a lower id, whose parent is this loop. */
static gboolean is_control(const Graph *graph, GArray *loops, const Block *block)
{
  const CalorMachineLoop *all = (const CalorMachineLoop *)loops->data;
  for (guint32 e = block->first_out; e != 0; e = graph->edges[e].next_out) {
    const Block *to = &graph->blocks[graph->edges[e].to];
    if (to->loop == block->loop ? to->first == all[block->loop].header
                                : all[to->loop].parent != block->loop)
      return !graph->edges[e].is_guess;
  }
  return FALSE;
}

CalorLoopNest calor_loop_nest_find(GArray *instructions)
{
  g_autofree guint32 *block_of = calor_blocks_find(instructions);
  gsize n_blocks = block_of[instructions->len - 1];
  g_autofree Block *blocks = g_new0(Block, n_blocks + 1);
  g_autofree Edge *edges = g_new0(Edge, 3 * n_blocks + 1);
  g_autofree guint32 *by_order = g_new0(guint32, n_blocks + 1);
  g_autofree guint32 *pending = g_new(guint32, n_blocks + 1);
  Graph graph = { instructions, block_of, blocks, n_blocks, edges, 0, by_order, 0, 0, pending };
  add_blocks(&graph);
  add_known_edges(&graph);
  guess_cases(&graph);
  order_blocks(&graph);

  CalorLoopNest nest = {
    g_array_set_size(g_array_new(FALSE, TRUE, sizeof(CalorMachineLoop)), 1),
    g_new(guint32, instructions->len),
    g_new0(guint8, instructions->len),
  };
  for (guint32 order = n_blocks; order > 0; order--) {
    if (is_header(&graph, &blocks[by_order[order]]))
      add_loop(&graph, nest.loops, by_order[order]);
  }
  for (guint i = 0; i < instructions->len; i++) {
    const Block *block = &blocks[block_of[i]];
    CalorFlow flow = instruction(instructions, i)->flow;
    nest.of_instruction[i] = block->loop;
    nest.is_control[i] = block->loop != 0 && (flow == CALOR_FLOW_JUMP || flow == CALOR_FLOW_BRANCH)
                         && is_control(&graph, nest.loops, block);
  }
  return nest;
}

void calor_loop_nest_clear(CalorLoopNest *nest)
{
  g_clear_pointer(&nest->loops, g_array_unref);
  g_clear_pointer(&nest->of_instruction, g_free);
  g_clear_pointer(&nest->is_control, g_free);
}
