#include "cli/option_table.h"

#include <getopt.h>

#include "base/text.h"

enum { FIRST_ROW = 256 }; // getopt's code for it, beyond all letters

static bool take_value(const McaOptionRow *row, McaArena *arena, McaError *error) {
  const char *name = mca_format(arena, "--%s", row->name);
  if (row->items)
    return mca_option_list(name, optarg, arena, row->items, error);
  if (row->choice)
    return (*row->choice = mca_option_choice(name, optarg, row->choices, error)) >= 0;
  if (row->count)
    return mca_option_count(name, optarg, 1, row->most, row->count, error);
  if (row->number)
    return mca_option_unsigned(name, optarg, (unsigned)row->most, row->number, error);
  if (row->opposite)
    *row->opposite = false;
  if (row->flag)
    *row->flag = true;
  else if (row->each)
    *MCA_PUSH(arena, row->each) = optarg;
  else if (row->cache_settings)
    mca_option_caches(optarg, arena, row->cache_settings);
  else
    *(row->text ? row->text : row->optional_text) = mca_or_empty(optarg);
  return true;
}

static bool take_option(McaOptionTable table, int code, McaArena *arena, McaError *error) {
  for (int i = 0; table.rows[i].name; i++)
    if (code == FIRST_ROW + i || code == table.rows[i].letter)
      return take_value(&table.rows[i], arena, error);
  return table.inputs && mca_inputs_option(table.inputs, code, arena, error);
}

bool mca_read_options(int *argc, char **argv, McaOptionTable table, McaArena *arena,
                      McaError *error) {
  static const struct option of_inputs[] = {MCA_INPUT_OPTIONS};
  MCA_LIST(struct option) options = {0};
  const char *letters = table.stops_at_operand ? "+" : table.inputs ? "p:" : "";
  for (int i = 0; table.rows[i].name; i++) {
    const McaOptionRow *row = &table.rows[i];
    int argument = row->flag            ? no_argument
                   : row->optional_text ? optional_argument
                                        : required_argument;
    *MCA_PUSH(arena, &options) = (struct option){row->name, argument, NULL, FIRST_ROW + i};
    if (row->letter)
      letters =
          mca_format(arena, "%s%c%s", letters, row->letter, argument == no_argument ? "" : ":");
  }
  for (size_t i = 0; table.inputs && i < MCA_COUNT(of_inputs); i++)
    *MCA_PUSH(arena, &options) = of_inputs[i];
  MCA_PUSH(arena, &options);
  if (table.inputs)
    mca_inputs_take_flags(table.inputs, argc, argv);
  bool is_usable = true;
  McaError later;
  for (int code; (code = getopt_long(*argc, argv, letters, options.items, NULL)) != -1;)
    is_usable &= take_option(table, code, arena, is_usable ? error : &later);
  return is_usable;
}
