#include "base/file.h"
#include "tests/support.h"

TEST(file, an_abandoned_draft_leaves_the_old_file_alone)
{
    g_assert_true(lt_file_save("kept", "old", 3, NULL));
    lt_draft *draft = lt_draft_open("kept", NULL);
    fputs("new", lt_draft_stream(draft));
    lt_draft_free(draft);
    g_autofree char *listing = test_output("ls; cat kept");
    g_assert_cmpstr(listing, ==, "kept\nold");
}
