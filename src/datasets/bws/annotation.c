#include "datasets/bws/annotation.h"

#include "datasets/bws/sql.h"

/* In every statement here, ?1 is the person. */
#define OWN_ANSWERS " questions LEFT JOIN answers ON question = questions.id AND person = ?1"
#define PROGRESS_COLUMNS                                                                                    \
    "sets.id AS \"set\", name, count(*) AS total, count(best) AS judged, count(question) - count(best) AS " \
    "skipped"
#define SET_ANSWERS OWN_ANSWERS " JOIN sets ON sets.id = set_id"

static lt_json *read_question(lt_sql *sql, int64_t person, int64_t question)
{
    return lt_sql_row(
        sql,
        "SELECT questions.id, a.text AS text1, b.text AS text2, c.text AS text3, d.text AS text4,"
        " best, worst FROM" OWN_ANSWERS " JOIN items a ON a.id = item1 JOIN items b ON b.id = item2"
        " JOIN items c ON c.id = item3 JOIN items d ON d.id = item4 WHERE questions.id = ?2",
        "ii", person, question);
}

static int64_t set_of(lt_sql *sql, int64_t question)
{
    int64_t set = lt_sql_number(sql, "SELECT set_id FROM questions WHERE id = ?", "i", question);
    if (set < 0)
        lt_sql_refuse(sql, LT_ERROR_USAGE, "`question` must be the id of a question");
    return set;
}

/* Ends the transaction with the view of a set. Takes `shown`; NULL shows the first open question. */
static lt_json *commit_with_view(lt_sql *sql, int64_t person, int64_t set, lt_json *shown, GError **error)
{
    g_autoptr(lt_json) question = shown;
    lt_json *view =
        lt_sql_row(sql,
                   "SELECT \"set\", name, total, judged, skipped, answers.question AS previous"
                   " FROM (SELECT " PROGRESS_COLUMNS ", max(answers.id) AS last_answer"
                   "  FROM" SET_ANSWERS
                   " WHERE set_id = ?2 GROUP BY set_id) LEFT JOIN answers ON answers.id = last_answer",
                   "ii", person, set);
    int64_t open = lt_sql_number(sql,
                                 "SELECT questions.id FROM" OWN_ANSWERS
                                 " WHERE set_id = ?2 AND question ISNULL ORDER BY questions.id LIMIT 1",
                                 "ii", person, set);
    if (view)
        lt_json_set(view, "question",
                    question ? g_steal_pointer(&question) : read_question(sql, person, open));
    else
        lt_sql_refuse(sql, LT_ERROR_USAGE, "`set` must be the id of a set");
    return lt_sql_commit_with(sql, view, error);
}

lt_json *lt_bws_welcome(lt_bws_database *database, int64_t person, G_GNUC_UNUSED const lt_json *request,
                        GError **error)
{
    lt_sql sql = lt_sql_begin(database, LT_SQL_READ);
    lt_json *welcome = lt_sql_row(&sql,
                                  "SELECT (SELECT name FROM people WHERE id = ?1) AS name,"
                                  " (SELECT value FROM settings WHERE name = 'question') AS question,"
                                  " (SELECT value FROM settings WHERE name = 'warning') AS warning,"
                                  " (SELECT set_id FROM answers JOIN questions ON questions.id = question"
                                  "  WHERE person = ?1 ORDER BY answers.id DESC LIMIT 1) AS last_set",
                                  "i", person);
    if (welcome)
        lt_json_set(welcome, "sets",
                    lt_sql_rows(&sql, "SELECT " PROGRESS_COLUMNS " FROM" SET_ANSWERS " GROUP BY set_id", "i",
                                person));
    return lt_sql_commit_with(&sql, welcome, error);
}

lt_json *lt_bws_next(lt_bws_database *database, int64_t person, const lt_json *request, GError **error)
{
    lt_sql sql = lt_sql_begin(database, LT_SQL_READ);
    return commit_with_view(&sql, person, lt_json_get_int(request, "set", -1), NULL, error);
}

lt_json *lt_bws_judge(lt_bws_database *database, int64_t person, const lt_json *request, GError **error)
{
    int64_t question = lt_json_get_int(request, "question", -1);
    int64_t best = lt_json_get_int(request, "best", 0), worst = lt_json_get_int(request, "worst", 0);
    if (MIN(best, worst) < 1 || MAX(best, worst) > LT_BWS_TUPLE || best == worst) {
        lt_fail(error, LT_ERROR_USAGE, "`best` and `worst` must be two different places from 1 to 4");
        return NULL;
    }
    lt_sql sql = lt_sql_begin(database, LT_SQL_WRITE);
    int64_t set = set_of(&sql, question);
    lt_sql_run(&sql,
               "REPLACE INTO answers (person, question, best, worst, duration_ms)"
               " VALUES (?1, ?2, ?3, ?4, iif(?5 < 0, NULL, ?5))",
               "iiiii", person, question, best, worst, lt_json_get_int(request, "duration_ms", -1));
    return commit_with_view(&sql, person, set, NULL, error);
}

lt_json *lt_bws_skip(lt_bws_database *database, int64_t person, const lt_json *request, GError **error)
{
    lt_sql sql = lt_sql_begin(database, LT_SQL_WRITE);
    int64_t question = lt_json_get_int(request, "question", -1), set = set_of(&sql, question);
    lt_sql_run(&sql, "INSERT INTO answers (person, question) VALUES (?1, ?2) ON CONFLICT DO NOTHING", "ii",
               person, question);
    return commit_with_view(&sql, person, set, NULL, error);
}

lt_json *lt_bws_undo(lt_bws_database *database, int64_t person, const lt_json *request, GError **error)
{
    lt_sql sql = lt_sql_begin(database, LT_SQL_WRITE);
    int64_t question = lt_json_get_int(request, "question", -1), set = set_of(&sql, question);
    lt_json *shown = read_question(&sql, person, question);
    lt_sql_run(&sql, "DELETE FROM answers WHERE person = ?1 AND question = ?2", "ii", person, question);
    return commit_with_view(&sql, person, set, shown, error);
}

lt_json *lt_bws_reopen(lt_bws_database *database, int64_t person, const lt_json *request, GError **error)
{
    int64_t set = lt_json_get_int(request, "set", -1);
    lt_sql sql = lt_sql_begin(database, LT_SQL_WRITE);
    lt_sql_run(&sql,
               "DELETE FROM answers WHERE person = ?1 AND best ISNULL"
               " AND question IN (SELECT id FROM questions WHERE set_id = ?2)",
               "ii", person, set);
    return commit_with_view(&sql, person, set, NULL, error);
}
