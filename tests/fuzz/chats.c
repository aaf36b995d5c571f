/* Chats saved as text, told by their content and by --input-format. */
#include "tests/fuzz/readers.h"

FUZZ(chats)
{
    static const char *const formats[] = {"chat", "whatsapp", "dailydialog"};
    size_t choice = size % 11;
    fuzz_read_records("in.txt", choice < G_N_ELEMENTS(formats) ? formats[choice] : NULL, data, size);
}
