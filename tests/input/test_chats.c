#include "tests/input/records.h"

TEST(input_chats, a_line_of_text_is_an_utterance)
{
    assert_reads("a.txt", "one\n\n [two] \n{three}", "one\n[empty] \n [two] \n{three}\n");
}

TEST(input_chats, a_diary_is_not_a_chat_or_a_table)
{
    static const char *const diaries[] = {
        "Note: slept badly\n",
        "Note: slept badly\nWork was fine\nNote: tired\n",
        "Monday: tired\nTuesday: better\n",
        "Mood: low\nSleep: bad\nMood: fine\nSleep: good\n",
        "Day 1: awful\nDay 2: same\n",
        "Mum: rang twice\nI did not answer\n",
        "I thought: why\nShe said: rest\n",
        "Note, to self\n",
        "Note\tslept badly\n",
        "[\"fine\" he says]\n",
        "[] buy milk\n",
        "1/4/23, 7:02 PM - could not sleep\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(diaries); i++)
        assert_reads("a.txt", diaries[i], diaries[i]);
}

TEST(input_chats, labelled_lines_are_turns)
{
    assert_reads("a.txt", "Ana: hi\nBen Li: how are you?\n\nAna: bad\nNote: very\n",
                 "@Ana (1) Ana: hi\n@Ben Li (1) Ben Li: how are you?\n@Ana (1) Ana: bad↵Note: very\n");
    assert_reads("a.txt",
                 "**User:** help\nAssistant: Try these.\nWalking: it helps\n\033[32mUser: no\033[0m\n",
                 "(1) User: help\n(1) Assistant: [assistant] Try these.↵Walking: it helps\n(1) User: no\n");
}

TEST(input_chats, whatsapp_from_android)
{
    assert_reads(
        "a.txt",
        "1/4/23, 7:01\u202FPM - Messages and calls are end-to-end encrypted.\n"
        "1/4/23, 7:02\u202FPM - Ana: so: tired\nBen: really <This message was edited>\n"
        "1/14/23, 12:03 AM - Ben: <Media omitted>\n1/14/23, 12:04 PM - Ben: <Media omitted>\nmy view\n",
        "(1) [system message] 2023-01-04 19:01 Messages and calls are end-to-end encrypted.\n"
        "@Ana (1) Ana: 2023-01-04 19:02 so: tired↵Ben: really\n"
        "@Ben (1) Ben: [media] 2023-01-14 00:03 <Media omitted>\n@Ben (1) Ben: 2023-01-14 12:04 my view\n",
        .read_dates = true);
}

TEST(input_chats, whatsapp_from_an_iphone_in_its_zip)
{
    write_zip(
        "a.zip",
        (const char *[]){
            "1.jpg", "x", "__MACOSX/._chat.txt", "x", "_chat.txt",
            "[14/10/2021, 3:34:09 PM] Ana: hi\r\n\u200E[14/10/2021, 3:35:00 PM] Ana: \u200Eimage omitted\r\n",
            NULL});
    assert_file_reads(
        "a.zip",
        "@Ana (1) Ana: 2021-10-14 15:34 hi\n@Ana (1) Ana: [media] 2021-10-14 15:35 \u200Eimage omitted\n",
        .read_dates = true);
}

TEST(input_chats, dailydialog_is_split_and_its_punctuation_joined)
{
    assert_reads("a.txt", "I ’ m tired , Sam . __eou__ Why ? __eou__\nHi ! __eou__\n",
                 "(1) A: I’m tired, Sam.\n(1) B: Why?\n(2) A: Hi!\n");
}

TEST(input_chats, openai_and_sharegpt)
{
    assert_reads(
        "a.jsonl",
        "{\"messages\": [{\"role\": \"system\", \"content\": \"Be kind\"}, {\"role\": \"user\", \"content\": "
        "["
        "{\"type\": \"text\", \"text\": \"sad\"}, {\"type\": \"image_url\", \"image_url\": {\"url\": \"x\"}},"
        "{\"type\": \"tool_result\", \"content\": \"no\"}]}, {\"role\": \"assistant\", \"content\": null}]}\n"
        "{\"id\": \"c7\", \"user\": \"ana\", \"conversations\": [{\"from\": \"human\", \"value\": \"hi\"},"
        "{\"from\": \"gpt\", \"value\": \"hello\"}]}\n",
        "(1) system: [assistant] Be kind\n(1) user: sad\n(1) assistant: [assistant] [empty] \n"
        "@ana (c7) human: hi\n@ana (c7) gpt: [assistant] hello\n");
    assert_reads("a.json",
                 "[{\"role\": \"user\", \"content\": \"a\"}, {\"role\": \"model\", \"parts\": [\"b\"]}]",
                 "(1) user: a\n(1) model: [assistant] b\n");
}

TEST(input_chats, every_shape_of_json_reads_alike)
{
    static const char *const files[] = {
        "{\"text\": \"a\"}\r\n\n{\"Text\": \"b\"}",
        "[\n {\n  \"text\": \"a\"\n },\n {\"text\": \"b\"}\n]\n",
        "{\n \"text\": \"a\"\n}\n{\n \"text\": \"b\"\n}\n",
        "[\"a\", \"b\"]",
        "{\"data\": [{\"body\": \"a\"}, {\"body\": \"b\"}]}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_reads("unnamed", files[i], "a\nb\n");
}

TEST(input_chats, odd_json_strings_keep_their_row)
{
    assert_reads("a.jsonl",
                 "{\"text\": \"cut \\ud83d\"}\n{\"text\": \"\\ude2d a\\u0000b\"}\n{\"text\": NaN}\n{}\n",
                 "cut \uFFFD\n\uFFFD a b\n[empty] \n[no text member] \n");
}

TEST(input_chats, escaped_emoji_survive_the_edges_of_buffers)
{
    g_autoptr(GString) json = g_string_new("{\"text\": \""), expected = g_string_new(NULL);
    for (int i = 0; i < 70000; i++) {
        g_string_append(json, "\\ud83d\\ude2d.");
        g_string_append(expected, "😭.");
    }
    g_string_append(json, "\"}");
    g_string_append_c(expected, '\n');
    assert_reads("a.json", json->str, expected->str);
}
