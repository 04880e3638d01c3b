/* The named datasets of datasets/catalogue.yaml, and of the file in SOMBENCH_CATALOGUE. */
#ifndef HARNESS_DATA_CATALOGUE_H
#define HARNESS_DATA_CATALOGUE_H

#include "harness/data/matrix.h"

/* Both are borrowed, and last as long as the process. */
json_t *catalogue_entries(GError **error);
json_t *catalogue_find(const char *name, GError **error);

/* SOMBENCH_DATA, or else sombench in the user's data folder. */
char *catalogue_folder(void);
/* SOMBENCH_SYSTEM_DATA, or else where Debian's dataset packages put their files. Borrowed. */
const char *catalogue_system_folder(void);

/* The path of one of an entry's `files`, or of its gzipped copy, in the first of those folders that
 * has it; or NULL. */
char *catalogue_locate(const json_t *file);
/* What a user types to have the entry's `script` write its files; NULL if it has none. */
char *catalogue_script_command(const json_t *entry);
/* What `files`, `url` or `sha256` says of the file in that position, or NULL. */
const char *catalogue_file_fact(const json_t *entry, const char *key, size_t position);

/* Whether the real data is at hand: with all of its files in those folders, or else embedded. */
bool catalogue_has_real(const json_t *entry);
/* Whether its real files are in those folders. */
bool catalogue_has_files(const json_t *entry);
/* `keys` are those of read_data. */
matrix *catalogue_read_real(const json_t *entry, const json_t *keys, GError **error);

/* Downloads the files that are not here, and puts each in place only if its checksum is right. */
bool catalogue_fetch(const json_t *entry, GError **error);

#endif
