#include "nn/student.h"
#include "tests/nn/families.h"
#include "train/loop.h"
#include "train/objective.h"

static const size_t all_items[] = {0, 1, 2};

static double step(void *objective, const size_t *items, size_t count, uint64_t seed)
{
    return lt_objective_step(objective, items, count, seed);
}

static lt_dataset *fixture_texts(const lt_heads *heads, lt_json *expected)
{
    lt_dataset *dataset = lt_dataset_new(heads);
    for (size_t i = 0; i < 3; i++) {
        const char *text = json_object_get_string(json_object_array_get_idx(test_at(expected, "texts"), i));
        lt_example_set_label(lt_dataset_add(dataset, text), &heads->items[0], i);
    }
    return dataset;
}

TEST(training, ten_steps_give_pytorchs_losses_in_each_family)
{
    for (size_t f = 0; f < G_N_ELEMENTS(test_families); f++) {
        const char *folder = test_family_path(test_families[f], NULL);
        g_autoptr(lt_json) expected = lt_json_load(test_family_path(test_families[f], "expected.json"), NULL);
        g_autoptr(lt_model) stored = lt_model_open(folder, LT_FP32, NULL, NULL);
        g_autoptr(lt_model) model =
            lt_model_start(folder, &stored->network->heads, &(lt_adaptation){.head_rate = 1}, NULL, NULL);
        lt_parameters *parameters = model->network->parameters;
        for (size_t i = 0; i < parameters->len; i++) { /* PyTorch started from the checkpoint's own head */
            lt_parameter *to = parameters->pdata[i], *from = stored->network->parameters->pdata[i];
            memcpy(to->values, from->values, lt_parameter_size(to) * sizeof(float));
        }
        g_autoptr(lt_dataset) dataset = fixture_texts(&model->network->heads, expected);
        g_autoptr(lt_objective) objective =
            lt_objective_new(model, dataset, &(lt_objective_options){0}, NULL);
        lt_schedule schedule = {
            .epochs = 10, .batch_size = 3, .learning_rate = 0.003, .decay = true, .optimizer = {0.1, 1}};
        g_autoptr(lt_json) history =
            lt_train(&(lt_trainee){parameters, 3, step, NULL, objective}, &schedule, NULL, NULL, NULL);
        for (size_t i = 0; i < 10; i++)
            g_assert_cmpfloat_with_epsilon(
                test_number(json_object_array_get_idx(test_at(history, "curve"), i), "loss"),
                json_object_get_double(json_object_array_get_idx(test_at(expected, "losses"), i)), 2e-5);
    }
}

/* Every kind of head, with soft and missing targets, a context, and an embedding to stay near. */
static void add_every_target(lt_dataset *dataset)
{
    const float targets[] = {0.2F, 0.7F, 0.1F, 1.5F, 1, NAN, 0.3F};
    lt_example *example = lt_dataset_at(dataset, 0);
    memcpy(example->targets, targets, sizeof targets);
    example->context = g_strdup("boats wait");
    example->embedding = g_memdup2((float[20]){0.6F, 0, -0.8F}, 20 * sizeof(float));
    example->n_words = 3;
    example->words = g_memdup2((lt_span[]){{0, 3}, {4, 8}, {9, 11}}, 3 * sizeof(lt_span));
    example->tags = g_memdup2((int[]){2, -1, 0}, 3 * sizeof(int));
}

/* Moves the parameter along its own gradient, where the slope must be that gradient's length. */
static void check_parameter(lt_objective *objective, lt_parameter *p, const float *gradient)
{
    const double distance = 0.004;
    size_t size = lt_parameter_size(p);
    double length = sqrt((double)lt_kernels_get()->sum_squares(gradient, size)), losses[2];
    g_autofree float *values = g_memdup2(p->values, size * sizeof(float));
    for (int side = 0; side < 2 && length > 0; side++) {
        lt_kernels_get()->add_scaled(p->values, gradient, (float)((side ? distance : -distance) / length),
                                     size);
        losses[side] = lt_objective_step(objective, all_items, 3, 7);
        memcpy(p->values, values, size * sizeof(float));
    }
    if (length == 0 && !strstr(p->name, "distance_key.bias"))
        g_error("%s has no gradient", p->name);
    if (length > 0 && fabs((losses[1] - losses[0]) / (2 * distance) - length) > 0.02 * length + 3e-4)
        g_error("%s: slope %g, gradient %g", p->name, (losses[1] - losses[0]) / (2 * distance), length);
}

static void check_model(const lt_model *model, const lt_dataset *dataset, double embedding_weight)
{
    lt_parameters *parameters = model->network->parameters;
    g_autoptr(lt_objective) objective =
        lt_objective_new(model, dataset, &(lt_objective_options){.embedding_weight = embedding_weight}, NULL);
    lt_objective_step(objective, all_items, 3, 7);
    g_autoptr(GPtrArray) gradients = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < parameters->len; i++) {
        const lt_parameter *p = parameters->pdata[i];
        g_ptr_array_add(gradients, g_memdup2(p->gradient, lt_parameter_size(p) * sizeof(float)));
    }
    for (size_t i = 0; i < parameters->len; i++)
        if (gradients->pdata[i])
            check_parameter(objective, parameters->pdata[i], gradients->pdata[i]);
}

static void check_gradients(const char *family, const lt_adaptation *adaptation, bool every_head)
{
    const char *const labels[] = {"a", "b", "c", NULL};
    g_auto(lt_heads) heads = {0};
    for (lt_head_kind kind = 0; kind <= (every_head ? LT_TOKEN_LABELS : 0); kind++)
        lt_heads_add(&heads, "head", kind <= LT_ONE_LABEL ? 1 - kind : kind, kind == 1 ? NULL : labels);
    g_autoptr(lt_json) expected = lt_json_load(test_family_path(family, "expected.json"), NULL);
    g_autoptr(lt_dataset) dataset = fixture_texts(&heads, expected);
    if (every_head)
        add_every_target(dataset);
    lt_adaptation own = *adaptation;
    g_autoptr(lt_model) model = lt_model_start(test_family_path(family, NULL), &heads, &own, NULL, NULL);
    lt_parameters *parameters = model->network->parameters;
    lt_random random = lt_random_new(1, 0);
    for (size_t i = 0; i < parameters->len;
         i++) { /* fresh heads and adapters would pass almost no gradient */
        lt_parameter *p = parameters->pdata[i];
        if (g_str_has_suffix(p->name, ".up") || g_str_has_prefix(p->name, "classifier") ||
            g_str_has_prefix(p->name, "pooler"))
            lt_parameter_draw(p, &random, 0.2);
    }
    check_model(model, dataset, every_head);
}

TEST(training, gradients_match_finite_differences_in_each_family)
{
    for (size_t f = 0; f < G_N_ELEMENTS(test_families); f++) {
        check_gradients(test_families[f], &(lt_adaptation){.dropout = 0.1}, false);
        check_gradients(test_families[f], &(lt_adaptation){.dropout = 0.1, .mean_pooling = true}, true);
        check_gradients(test_families[f],
                        &(lt_adaptation){.dropout = 0.1, .mean_pooling = true, .exit_every = 1}, true);
        check_gradients(test_families[f], &(lt_adaptation){.dropout = 0.1, .rank = 3, .frozen_layers = f % 2},
                        true);
    }
}

TEST(training, gradients_match_finite_differences_in_a_student_with_fewer_heads)
{
    g_autoptr(lt_model) model = lt_model_open(test_family_path("bert", NULL), LT_FP32, NULL, NULL);
    g_autoptr(lt_json) expected = lt_json_load(test_family_path("bert", "expected.json"), NULL);
    g_autoptr(lt_dataset) dataset = fixture_texts(&model->network->heads, expected);
    lt_parameters *parameters = model->network->parameters;
    size_t first = parameters->len;
    model->network->readout.pooling = LT_POOL_MEAN;
    g_assert_true(
        lt_student_add(model->network, (lt_student_size){.n_layers = 2, .n_heads = 1, .inner = 7}, NULL));
    lt_random random = lt_random_new(1, 0);
    for (size_t i = first; i < parameters->len; i++) {
        lt_parameter_draw(parameters->pdata[i], &random, 0.4);
        lt_parameter_unfreeze(parameters->pdata[i]);
    }
    check_model(&(lt_model){.tokenizer = model->tokenizer, .network = model->network->student}, dataset, 0);
}
