/* What an expression gives, and what it says when it cannot. */
#ifndef PS_EXPR_VALUE_H
#define PS_EXPR_VALUE_H

#include "base/near_miss.h"
#include "base/text.h"
#include "math/quaternion.h"

typedef enum PsValueType { PS_VALUE_NUMBER, PS_VALUE_VECTOR, PS_VALUE_WORD } PsValueType;

/* Vectors up to this size have arithmetic. Longer ones are tables that can only be indexed. */
enum { PS_SHORT_VECTOR = 4 };

typedef struct PsValue {
    PsValueType type;
    uint32_t count; /* of a vector's components; 1 for a number */
    union {
        double number;
        double at[PS_SHORT_VECTOR];
        const double *table; /* borrowed */
        const char *word;    /* borrowed */
    };
} PsValue;

static inline PsValue ps_value_number(double number)
{
    return (PsValue){.type = PS_VALUE_NUMBER, .count = 1, .number = number};
}
static inline PsValue ps_value_word(const char *word)
{
    return (PsValue){.type = PS_VALUE_WORD, .word = word};
}
static inline PsValue ps_value_vec3(PsVec3 v)
{
    return (PsValue){.type = PS_VALUE_VECTOR, .count = 3, .at = {v.x, v.y, v.z}};
}
static inline PsValue ps_value_quat(PsQuat q)
{
    return (PsValue){.type = PS_VALUE_VECTOR, .count = 4, .at = {q.x, q.y, q.z, q.w}};
}

/* Copies a short vector and borrows a longer one. */
PsValue ps_value_vector(const double *components, size_t count);

static inline const double *ps_value_components(const PsValue *value)
{
    return value->count > PS_SHORT_VECTOR ? value->table : value->at;
}

/* As `$(...)` shows it: whole numbers have no point. */
void ps_value_append(PsText *text, const PsValue *value);

/* "a number", "a vector" or "a word", for messages. */
const char *ps_value_type_name(const PsValue *value);

enum { PS_EXPR_MESSAGE_SIZE = 400 };

typedef struct PsExprError {
    size_t offset; /* bytes into the expression's text */
    char message[PS_EXPR_MESSAGE_SIZE];
} PsExprError;

/* Fills the error and gives PS_BAD_INPUT. */
PsStatus ps_expr_fail(PsExprError *error, size_t offset, const char *format, ...) PS_PRINTF(3);

/* Adds "; did you mean 'NAME'?" to the message if there is such a name, and gives PS_BAD_INPUT. */
PsStatus ps_near_miss_suggest(const PsNearMiss *miss, PsExprError *error);

#endif
