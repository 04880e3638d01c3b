#include "harness/compare/side.h"

#include "harness/base/places.h"
#include "harness/run/host.h"

#include <errno.h>
#include <glib/gstdio.h>

static bool has_cells(const project *of, bool of_commands) {
  for (guint index = 0; index < of->cells->len; index++)
    if (runs_command(of->cells->pdata[index]) == of_commands)
      return true;
  return false;
}

/* Interned. A commit's and the working tree's have paths of the same length, since even that can
 * move a program's stack, and so its time. */
static const char *temporary_copy(gate_side *self, const project *of, const revision *commit,
                                  GError **error) {
  self->temporary = temporary_folder_new(g_get_tmp_dir(), error);
  if (!self->temporary || !path_is_text(self->temporary->path, "set TMPDIR to another", error))
    return NULL;
  g_autofree char *name = g_path_get_basename(of->root);
  const char *tree = interned("%s/tree/%s", self->temporary->path, name);
  bool copied =
      make_folder(tree, error) && (commit ? copy_commit(of->root, commit->hash, tree, error)
                                          : copy_working_tree(of->root, tree, error));
  return copied ? tree : NULL;
}

/* Into a staging folder first, so that a folder with the commit's name is always whole. */
static bool keep_copy(const project *of, const revision *commit, const char *tree, GError **error) {
  g_autofree char *staging = g_strconcat(tree, "-XXXXXX", NULL), *parent = g_path_get_dirname(tree);
  if (!make_folder(parent, error))
    return false;
  guard *remover = guard_new_path(staging);
  bool made = g_mkdir(staging, 0700) == 0 || fail(error, "%s: %s", parent, g_strerror(errno));
  bool ok = made && copy_commit(of->root, commit->hash, staging, error) &&
            (g_rename(staging, tree) == 0 || g_file_test(tree, G_FILE_TEST_IS_DIR) ||
             fail(error, "%s: %s", tree, g_strerror(errno)));
  if (made)
    remove_folder(staging);
  guard_dismiss(remover);
  return ok;
}

/* Where a commit's built-in workers are built. `copy` is its temporary copy, if it has one yet. */
static const char *workers_tree(gate_side *self, const project *of, const revision *commit,
                                build_keeping keeping, const char *copy, GError **error) {
  g_autofree char *kept = g_build_filename(program_folder(), "gate", commit->hash, NULL);
  if (g_file_test(kept, G_FILE_TEST_IS_DIR))
    return intern(kept);
  if (keeping == KEEP_BUILD)
    return keep_copy(of, commit, kept, error) ? intern(kept) : NULL;
  return copy ? copy : temporary_copy(self, of, commit, error);
}

gate_side *side_open(const project *of, const revision *commit, build_keeping keeping,
                     GError **error) {
  pool *workers = pool_new(of->device, of->launcher, error);
  if (!workers)
    return NULL;
  g_autoptr(gate_side) self = g_new(gate_side, 1);
  *self = (gate_side){.workers = workers, .host = host_describe(of->device)};
  self->host.commit = commit ? interned(SHORT_HASH, commit->hash) : host_commit_in(of->root);
  const char *tree = NULL;
  if (has_cells(of, true)) {
    if (!(tree = temporary_copy(self, of, commit, error)))
      return NULL;
    self->copy = (tree_copy){of->root, tree};
    pool_use_copy(workers, self->copy);
  }
  if (commit && has_cells(of, false)) {
    if (!(tree = workers_tree(self, of, commit, keeping, tree, error)))
      return NULL;
    /* The checkout may be a folder of a larger repository. */
    g_autofree char *sources = g_strconcat(tree, checkout_root() + strlen(of->root), NULL);
    pool_use_tree(workers, sources);
  }
  if (commit && tree)
    self->recipes = recipes_in(of, tree);
  each (note, self->recipes.notes)
    notice_once("%s", *note);
  return g_steal_pointer(&self);
}

void side_free(gate_side *self) {
  pool_free(self->workers);
  recipe_book_clear(&self->recipes);
  g_clear_pointer(&self->temporary, temporary_folder_free);
  g_free(self);
}
