// Writing numbers is most of the cost of a trajectory. The C library has no shortest exact form,
// and std::to_chars is slow for its many branches. The quick way here gives the same text, and
// leaves every close call to std::to_chars.
#include "base/number_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>

#include <endian.h>

namespace
{

constexpr int exact_digits = 17;

// Up to here, padding the shortest digits with zeros gives the value's own digits.
constexpr int faithful_digits = 15;

// Between these the point falls within eight characters, and an exponent has two digits.
constexpr double smallest_plain = 1e-99, largest_plain = 1e6;

// The value is d.ddd x 10^exponent. Of its 17 digits, those after `count` are zeros.
struct Digits {
    uint64_t first, middle, last; // one, eight and eight digits, a byte each
    int count, exponent;
};

using Wide = unsigned __int128;

struct Powers {
    static constexpr int count = 120;
    uint64_t exact[exact_digits + 1];
    Wide leading_bits[count]; // of 10^n, the highest set; good to 1 part in 2^118
};

constexpr Powers make_powers()
{
    Powers powers{{1}, {Wide{1} << 127}};
    for (int n = 1; n <= exact_digits; n++)
        powers.exact[n] = powers.exact[n - 1] * 10;
    for (int n = 1; n < Powers::count; n++) {
        Wide bits = (powers.leading_bits[n - 1] >> 3) * 5;
        powers.leading_bits[n] = bits >> 127 ? bits : bits << 1;
    }
    return powers;
}

constexpr Powers powers_of_ten = make_powers();

bool is_close_call(uint64_t a, uint64_t b)
{
    const uint64_t margin = 1 << 16; // thousands of times the error of the arithmetic
    return a - b + margin <= 2 * margin;
}

// The shortest digits that read back as `size`, padded to 17. Scaled by a power of ten, the numbers
// that round to `size` span between 1 and 10, so they hold at most one multiple of ten. That is the
// answer if there is one, and otherwise the nearest whole number is (Giulietti's Schubfach).
bool find_shortest(double size, uint64_t &significand, int &exponent)
{
    const uint64_t hidden_bit = uint64_t{1} << 52, one = uint64_t{1} << 60;
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    uint64_t mantissa = bits % hidden_bit + hidden_bit;
    int binary_exponent = static_cast<int>(bits >> 52) - 1075;
    int scale = -(binary_exponent * 315653 >> 20);        // 315653 / 2^20 = log10(2)
    int shift = binary_exponent + (scale * 217707 >> 16); // 217707 / 2^16 = log2(10); 0 to 3
    Wide power = powers_of_ten.leading_bits[scale], factor = mantissa << (shift + 1);
    Wide scaled =
        factor * static_cast<uint64_t>(power >> 64) + (factor * static_cast<uint64_t>(power) >> 64);

    // These three have 60 bits after the point.
    uint64_t whole = static_cast<uint64_t>(scaled >> 64);
    uint64_t fraction = static_cast<uint64_t>(scaled) >> 4;
    uint64_t reach = static_cast<uint64_t>(power >> 64) >> (4 - shift);
    uint64_t past_ten = whole % 10 * one + fraction, to_ten = 10 * one - past_ten;

    uint64_t at_ten = whole - whole % 10 + 10 * static_cast<uint64_t>(to_ten < reach);
    uint64_t nearest = whole + (fraction >> 59);
    uint64_t takes_ten = -static_cast<uint64_t>((past_ten < reach) | (to_ten < reach));
    significand = (at_ten & takes_ten) | (nearest & ~takes_ten);
    bool is_short = significand < powers_of_ten.exact[exact_digits - 1];
    significand *= powers_of_ten.exact[is_short];
    exponent = exact_digits - 1 - is_short - scale;
    // Below a power of two the span is only half as wide.
    return mantissa != hidden_bit && !is_close_call(past_ten, reach) &&
           !is_close_call(to_ten, reach) && !is_close_call(fraction, one / 2);
}

// Each number below 10000 as four digits, a byte each, the first in the lowest.
struct Quartets {
    uint32_t of[10000];
};

constexpr Quartets make_quartets()
{
    Quartets quartets{};
    for (uint32_t n = 0; n < 10000; n++)
        quartets.of[n] = n / 1000 | n / 100 % 10 << 8 | n / 10 % 10 << 16 | n % 10 << 24;
    return quartets;
}

constexpr Quartets quartets = make_quartets();

uint64_t eight_digits(uint32_t number)
{
    return quartets.of[number / 10000] | uint64_t{quartets.of[number % 10000]} << 32;
}

// False at a tie, which only the exact value can settle.
bool round_to(int digits, uint64_t &significand, int &exponent)
{
    uint64_t unit = powers_of_ten.exact[exact_digits - digits], rest = significand % unit;
    significand += (rest > unit / 2 ? unit : 0) - rest;
    if (significand == powers_of_ten.exact[exact_digits]) {
        significand /= 10;
        exponent++;
    }
    return rest != unit / 2;
}

Digits spell(uint64_t significand, int exponent)
{
    uint32_t upper = significand / 100000000;
    Digits digits = {upper / 100000000, eight_digits(upper % 100000000),
                     eight_digits(significand % 100000000), 1, exponent};
    if (digits.last)
        digits.count = 17 - __builtin_clzll(digits.last) / 8;
    else if (digits.middle)
        digits.count = 9 - __builtin_clzll(digits.middle) / 8;
    return digits;
}

void put_eight(char *at, uint64_t characters)
{
    characters = htole64(characters);
    memcpy(at, &characters, sizeof characters);
}

// Writes more than it keeps, as fixed sizes need no branches. `padding` zeros go before the digits,
// and the point after `whole` characters.
char *write_decimal(char *at, const Digits &digits, int padding, int whole)
{
    const uint64_t zeros = 0x3030303030303030;
    put_eight(at + padding + 2, digits.middle | zeros);
    put_eight(at + padding + 10, digits.last | zeros);
    uint64_t head = (digits.first | digits.middle << 8) << 8 * padding | zeros;
    uint64_t before_point = (uint64_t{1} << 8 * whole) - 1;
    put_eight(at, (head & before_point) | uint64_t{'.'} << 8 * whole | (head & ~before_point) << 8);
    int length = padding + digits.count;
    return at + std::max(length, whole) + (length > whole);
}

// By the rule of %g when rounding; otherwise, if that makes the text shorter.
bool needs_exponent(const Digits &digits, int precision)
{
    if (precision > 0)
        return (digits.exponent < -4) | (digits.exponent >= precision);
    int with_exponent = digits.count + (digits.count > 1) + 4;
    return std::max(digits.count + 1 - digits.exponent, digits.exponent + 1) > with_exponent;
}

char *write_digits(char *at, const Digits &digits, int precision)
{
    if (!needs_exponent(digits, precision)) {
        int padding = -digits.exponent & digits.exponent >> 31; // 0 for a positive exponent
        return write_decimal(at, digits, padding, digits.exponent + padding + 1);
    }
    at = write_decimal(at, digits, 0, 1);
    uint32_t size = quartets.of[std::abs(digits.exponent)];
    at[0] = 'e';
    at[1] = digits.exponent < 0 ? '-' : '+';
    at[2] = static_cast<char>('0' + (size >> 16 & 0xff));
    at[3] = static_cast<char>('0' + (size >> 24));
    return at + 4;
}

// Null for the rare numbers that are left to the library.
char *write_usual(char *at, double value, int precision)
{
    double size = std::fabs(value);
    if (!(size >= smallest_plain && size < largest_plain) || precision > faithful_digits)
        return nullptr;
    uint64_t significand;
    int exponent;
    if (!find_shortest(size, significand, exponent))
        return nullptr;
    if (precision > 0 && !round_to(precision, significand, exponent))
        return nullptr;
    Digits digits = spell(significand, exponent);
    *at = '-';
    at += value < 0;
    return write_digits(at, digits, precision);
}

char *write_any(char *at, char *limit, double value, int precision)
{
    if (value == 0) {
        *at = '0';
        return at + 1;
    }
    if (char *end = write_usual(at, value, precision))
        return end;
    return precision > 0
               ? std::to_chars(at, limit, value, std::chars_format::general, precision).ptr
               : std::to_chars(at, limit, value).ptr;
}

} // namespace

size_t ps_number_format(char text[PS_NUMBER_TEXT_SIZE], double value, int digits)
{
    char *end =
        write_any(text, text + PS_NUMBER_TEXT_SIZE - 1, value, digits < exact_digits ? digits : 0);
    *end = '\0';
    return static_cast<size_t>(end - text);
}

size_t ps_number_parse(const char *text, size_t length, double *value)
{
    std::from_chars_result result = std::from_chars(text, text + length, *value);
    return result.ec == std::errc() ? static_cast<size_t>(result.ptr - text) : 0;
}
