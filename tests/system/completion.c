/* What bash and zsh offer, against what rendertop takes. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#include <stdio.h>

#define COMPLETIONS "\"$SOURCE_DIR/completions/"

/* The words are as bash splits them, and the last is the one to complete. */
static const char *bash_offers(const char *words)
{
    return run_ok("bash -c '. " COMPLETIONS "rendertop\"; COMP_WORDS=(rendertop \"$@\"); "
                  "COMP_CWORD=$#; _rendertop; printf \"%%s\\n\" \"${COMPREPLY[@]}\"' - %s | "
                  "sed '/^$/d' | sort -u",
                  words);
}

/* Zsh completes only on a terminal, so this prints what the function hands to its helpers. */
static const char *zsh_offers(const char *words, const char *pattern)
{
    return run_ok(
        "zsh -fc '_arguments() { print -rl -- $@ }; _describe() { print -rl ${(P)@[-1]} }; "
        "words=(rendertop \"$@\"); CURRENT=$#words; PREFIX=$words[-1]; "
        "() { . " COMPLETIONS "_rendertop\" }' - %s | sed -En 's/%s/\\2/p' | "
        "tr ' ' '\\n' | sort",
        words, pattern);
}

static const char *const actions[] = {"", "run", "doctor", "replay", "report", "compare", "export"};

TEST_EACH(both_shells_offer_the_options_of_help_that_a_command_takes, COUNT_OF(actions))
{
    char words[32];

    /* Every one of these command lines is refused. Only the reason counts. */
    run_ok(
        "rendertop --help | sed -En 's/^  (--[a-z-]+=?).*/\\1/p' >listed; grep -x -e --to= listed");

    const char *const taken = run_ok(
        "while read -r option; do case $option in "
        "--help | --version) [ '%s' ] || echo $option; continue;; "
        "--to=) value=csv;; --calls=) value=all;; --frame-end= | --draw-timing=) value=auto;; "
        "--require=) value='a<1';; *=) value=1;; *) value=;; esac; "
        "rendertop %s \"$option$value\" %s 2>&1 | grep -Eq 'is not for|takes only|takes no' || "
        "echo $option; done <listed | sort",
        actions[index], actions[index], index == 0 ? "--demo true" : "");
    snprintf(words, sizeof words, "%s --", actions[index]);
    ck_assert_str_eq(bash_offers(words), taken);
    ck_assert_str_eq(zsh_offers(words, "^(\\(.*\\)|\\*)?(--[a-z-]+=?)\\[.*"), taken);
}

TEST(both_shells_offer_the_commands_of_help)
{
    const char *const listed =
        run_ok("rendertop --help | sed -En 's/^ +rendertop ([a-z]+).*/\\1/p' | sort");

    ck_assert_uint_eq(count_lines(listed), COUNT_OF(actions) - 1);
    ck_assert_str_eq(bash_offers("''"), listed);
    ck_assert_str_eq(zsh_offers("''", "^()([a-z]+):.*"), listed);
}

static const char *const choices[][2] = {
    {"", "--frame-end"}, {"", "--draw-timing"}, {"", "--calls"}, {"export", "--to"}};

TEST_EACH(both_shells_offer_the_values_of_help, COUNT_OF(choices))
{
    const char *const option = choices[index][1];
    const char *const listed =
        run_ok("rendertop --help | sed -En 's/^  %s=[^ ]* +(.*: )?//p' | tr -cs a-z '\\n' | "
               "sed '/^or$/d; /^default$/d; s/^compute$/&\\nall/' | sort",
               option);
    char words[64];
    char pattern[64];

    ck_assert_uint_ge(count_lines(listed), 3);
    snprintf(words, sizeof words, "%s %s =", choices[index][0], option);
    snprintf(pattern, sizeof pattern, "^%s=.*(:\\(| - )([a-z ]+)\\)?$", option);
    ck_assert_str_eq(bash_offers(words), listed);
    ck_assert_str_eq(zsh_offers(words, pattern), listed);
}

static const char *const lines[][2] = {
    {"report my", "my run.csv\n"},
    {"compare a.csv --skip = 2s --html = my", "my run.csv\n"},
    {"export a.csv --to m", "mangohud\n"},
    {"--calls = draw,c", "draw,clear\ndraw,compute\ndraw,copy\n"},
    {"--hz ''", ""},
    {"--record r.csv --force synthesiz", "synthesize\n"},
    {"run --socket = @ name -- synthesiz", "synthesize\n"},
    {"synthesize --h", ""},
    {"doctor ''", ""},
};

TEST_EACH(bash_tells_values_files_and_programs_apart, COUNT_OF(lines))
{
    run_ok("touch 'my run.csv'");
    ck_assert_str_eq(bash_offers(lines[index][0]), lines[index][1]);
}
