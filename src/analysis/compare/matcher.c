#include "matcher.h"

static void link_entities(CalorEntity *old, CalorEntity *newcomer)
{
  old->next = newcomer;
  newcomer->previous = old;
  newcomer->id = old->id;
}

static GPtrArray *unmatched(GPtrArray *entities, gboolean are_known)
{
  GPtrArray *left = g_ptr_array_new();
  for (guint i = are_known ? 1 : 0; i < entities->len; i++) {
    CalorEntity *entity = entities->pdata[i];
    if ((are_known ? entity->next : entity->previous) == NULL)
      g_ptr_array_add(left, entity);
  }
  return left;
}

static GHashTable *by_key(GPtrArray *entities, const CalorMatchRule *rule)
{
  GHashTable *lists =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < entities->len; i++) {
    g_autofree char *key = rule->key(entities->pdata[i]);
    if (key == NULL)
      continue;
    GPtrArray *list = g_hash_table_lookup(lists, key);
    if (list == NULL) {
      list = g_ptr_array_new();
      g_hash_table_insert(lists, g_steal_pointer(&key), list);
    }
    g_ptr_array_add(list, entities->pdata[i]);
  }
  return lists;
}

static gboolean are_of_one_build(const CalorEntity *old, const CalorEntity *newcomer)
{
  return old->build != NULL && g_strcmp0(old->build, newcomer->build) == 0;
}

static void match_by_key(GPtrArray *olds, GPtrArray *newcomers, const CalorMatchRule *rule,
                         gboolean is_first_rule)
{
  g_autoptr(GHashTable) old_lists = by_key(olds, rule);
  g_autoptr(GHashTable) new_lists = by_key(newcomers, rule);
  GHashTableIter iter;
  gpointer key = NULL;
  GPtrArray *new_list = NULL;
  g_hash_table_iter_init(&iter, new_lists);
  while (g_hash_table_iter_next(&iter, &key, (gpointer *)&new_list)) {
    GPtrArray *old_list = g_hash_table_lookup(old_lists, key);
    if (old_list == NULL || (rule->kind == CALOR_MATCH_UNIQUE && old_list->len + new_list->len > 2))
      continue;
    for (guint i = 0; i < MIN(old_list->len, new_list->len); i++) {
      if (is_first_rule || !are_of_one_build(old_list->pdata[i], new_list->pdata[i]))
        link_entities(old_list->pdata[i], new_list->pdata[i]);
    }
  }
}

static void match_by_members(GPtrArray *olds, GPtrArray *newcomers)
{
  g_autoptr(GHashTable) holders = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < olds->len; i++) {
    CalorEntity *old = olds->pdata[i];
    for (guint m = 0; old->members != NULL && m < old->members->len; m++)
      g_hash_table_insert(holders, old->members->pdata[m], old);
  }
  for (guint i = 0; i < newcomers->len; i++) {
    CalorEntity *newcomer = newcomers->pdata[i];
    g_autoptr(GHashTable) votes = g_hash_table_new(NULL, NULL);
    CalorEntity *best = NULL;
    guint most = 0;
    for (guint m = 0; newcomer->members != NULL && m < newcomer->members->len; m++) {
      CalorEntity *old = g_hash_table_lookup(holders, newcomer->members->pdata[m]);
      if (old == NULL || old->next != NULL)
        continue;
      guint count = GPOINTER_TO_UINT(g_hash_table_lookup(votes, old)) + 1;
      g_hash_table_insert(votes, old, GUINT_TO_POINTER(count));
      best = count > most ? old : best;
      most = MAX(most, count);
    }
    if (best != NULL && 2 * most >= MIN(best->members->len, newcomer->members->len))
      link_entities(best, newcomer);
  }
}

void calor_match(GPtrArray *known, GPtrArray *newcomers, const CalorMatchRule *rules)
{
  for (const CalorMatchRule *rule = rules; rule->kind != CALOR_MATCH_END; rule++) {
    g_autoptr(GPtrArray) olds = unmatched(known, TRUE);
    g_autoptr(GPtrArray) left = unmatched(newcomers, FALSE);
    if (olds->len == 0 || left->len == 0)
      break;
    if (rule->kind == CALOR_MATCH_BY_MEMBERS)
      match_by_members(olds, left);
    else
      match_by_key(olds, left, rule, rule == rules);
  }
  for (guint i = 0; i < newcomers->len; i++) {
    CalorEntity *newcomer = newcomers->pdata[i];
    if (newcomer->previous == NULL) {
      newcomer->id = known->len;
      g_ptr_array_add(known, NULL);
    }
    known->pdata[newcomer->id] = newcomer;
  }
}
