#include "flame-graph.h"

typedef struct {
  const char *name;
  double weight;
  GPtrArray *children;
  gboolean was_expanded;
} Node;

static void node_free(gpointer node)
{
  g_ptr_array_unref(((Node *)node)->children);
  g_free(node);
}

static Node *add(GPtrArray *nodes, Node *parent, const char *name, double weight)
{
  Node *node = g_new(Node, 1);

  *node = (Node){ name, weight, g_ptr_array_new() };
  g_ptr_array_add(nodes, node);
  if (parent)
    g_ptr_array_add(parent->children, node);
  return node;
}

static GPtrArray *children_of(gpointer pointer)
{
  Node *node = pointer;

  node->was_expanded = TRUE;
  return node->children;
}

static double weight_of(gpointer node, gconstpointer data)
{
  return ((Node *)node)->weight;
}

static const CalorFlameSource source = { children_of, weight_of };

static GPtrArray *small_tree(void)
{
  GPtrArray *nodes = g_ptr_array_new_with_free_func(node_free);
  Node *root = add(nodes, NULL, "root", 1000);
  Node *solve = add(nodes, root, "solve", 600), *tiny = add(nodes, root, "tiny", 1);
  Node *load = add(nodes, root, "load", 399);

  add(nodes, solve, "dot", 100);
  add(nodes, solve, "matvec", 400);
  add(nodes, tiny, "leaf", 1);
  add(nodes, load, "parse", 300);
  return nodes;
}

static const char *name_of(const CalorFlameGraph *graph, guint frame)
{
  return frame == CALOR_NO_FRAME ? NULL
                                 : ((Node *)calor_flame_graph_frame(graph, frame)->node)->name;
}

static void assert_frames(const CalorFlameGraph *graph, const char *expected)
{
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < graph->frames->len; i++) {
    const CalorFrameBox *frame = calor_flame_graph_frame(graph, i);

    g_string_append_printf(text, "%u:%s %.0f-%.0f ", frame->depth, name_of(graph, i),
                           1000 * frame->start, 1000 * frame->end);
  }
  g_assert_cmpstr(g_strchomp(text->str), ==, expected);
}

static void test_narrow_frames_keep_their_room(void)
{
  g_autoptr(GPtrArray) nodes = small_tree();
  g_autoptr(CalorFlameGraph) graph =
      calor_flame_graph_new(&source, nodes->pdata[0], 0, 1, 0.01, NULL);
  const Node *tiny = nodes->pdata[2];

  assert_frames(graph, "0:root 0-1000 1:solve 0-600 1:load 601-1000 2:dot 0-100 2:matvec 100-500 "
                       "2:parse 601-901");
  g_assert_false(tiny->was_expanded);
}

static void test_zoom_expands_only_what_is_in_view(void)
{
  g_autoptr(GPtrArray) nodes = small_tree();
  g_autoptr(CalorFlameGraph) graph =
      calor_flame_graph_new(&source, nodes->pdata[0], 0.6, 0.601, 1e-6, NULL);
  const Node *solve = nodes->pdata[1];

  assert_frames(graph, "0:root 0-1000 1:tiny 600-601 2:leaf 600-601");
  g_assert_false(solve->was_expanded);
  g_assert_cmpstr(name_of(graph, calor_flame_graph_around(graph, 0.6, 0.601, 0)), ==, "leaf");
  g_assert_cmpstr(name_of(graph, calor_flame_graph_around(graph, 0.6, 0.601, 0.002)), ==, "root");
}

static void test_navigation(void)
{
  g_autoptr(GPtrArray) nodes = small_tree();
  g_autoptr(CalorFlameGraph) graph =
      calor_flame_graph_new(&source, nodes->pdata[0], 0, 1, 0.01, NULL);
  guint solve = calor_flame_graph_find(graph, nodes->pdata[1]);
  guint matvec = calor_flame_graph_widest_child(graph, solve);

  g_assert_cmpstr(name_of(graph, matvec), ==, "matvec");
  g_assert_cmpuint(calor_flame_graph_at(graph, 2, 0.3), ==, matvec);
  g_assert_cmpstr(name_of(graph, calor_flame_graph_neighbour(graph, matvec, 1)), ==, "parse");
  g_assert_null(name_of(graph, calor_flame_graph_neighbour(graph, solve, -1)));
  g_assert_null(name_of(graph, calor_flame_graph_neighbour(graph, 0, -1)));
  g_assert_null(name_of(graph, calor_flame_graph_widest_child(graph, matvec)));
  g_assert_null(name_of(graph, calor_flame_graph_at(graph, 2, 0.55)));
  g_assert_null(name_of(graph, calor_flame_graph_at(graph, 9, 0.3)));
}

static void test_depth_needs_no_stack(void)
{
  g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(node_free);
  g_autoptr(CalorFlameGraph) graph = NULL;
  Node *node = NULL;

  for (int i = 0; i < 100000; i++)
    node = add(nodes, node, "recurse", 1);
  graph = calor_flame_graph_new(&source, nodes->pdata[0], 0, 1, 0.001, NULL);
  g_assert_cmpuint(calor_flame_graph_n_levels(graph), ==, 100000);
  g_assert_cmpuint(calor_flame_graph_around(graph, 0, 1, 0), ==, 99999);
}

static void test_no_weight_and_cancel(void)
{
  g_autoptr(GPtrArray) nodes = small_tree();
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(CalorFlameGraph) graph =
      calor_flame_graph_new(&source, add(nodes, NULL, "empty", 0), 0, 1, 0.01, NULL);

  g_assert_cmpuint(calor_flame_graph_n_levels(graph), ==, 0);
  g_assert_cmpuint(calor_flame_graph_around(graph, 0, 1, 0), ==, CALOR_NO_FRAME);
  g_cancellable_cancel(cancellable);
  g_assert_null(calor_flame_graph_new(&source, nodes->pdata[0], 0, 1, 0.01, cancellable));
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/flame-graph/narrow-frames-keep-their-room", test_narrow_frames_keep_their_room);
  g_test_add_func("/flame-graph/zoom-expands-only-what-is-in-view",
                  test_zoom_expands_only_what_is_in_view);
  g_test_add_func("/flame-graph/navigation", test_navigation);
  g_test_add_func("/flame-graph/depth-needs-no-stack", test_depth_needs_no_stack);
  g_test_add_func("/flame-graph/no-weight-and-cancel", test_no_weight_and_cancel);
  return g_test_run();
}
