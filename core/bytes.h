/* Little-endian access at any alignment: every stored number goes through these. */
#ifndef BLT_BYTES_H
#define BLT_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define BLT_LE16(x) __builtin_bswap16(x)
#define BLT_LE32(x) __builtin_bswap32(x)
#define BLT_LE64(x) __builtin_bswap64(x)
#else
#define BLT_LE16(x) (x)
#define BLT_LE32(x) (x)
#define BLT_LE64(x) (x)
#endif

/*
 * The Assert of core/. It is checked in the tests, and where the server has assertions. Some
 * servers pass NDEBUG on to their extensions, which would silence it.
 */
#ifdef BLT_ASSERT_CHECKING
#undef NDEBUG
#include <assert.h>
#define BLT_ASSERT(condition) assert(condition)
#else
#define BLT_ASSERT(condition) ((void) 0)
#endif

#define BLT_INLINE static inline __attribute__((always_inline))

BLT_INLINE uint16_t
blt_load16(const uint8_t *at)
{
	uint16_t number;

	memcpy(&number, at, sizeof(number));
	return BLT_LE16(number);
}

BLT_INLINE uint32_t
blt_load32(const uint8_t *at)
{
	uint32_t number;

	memcpy(&number, at, sizeof(number));
	return BLT_LE32(number);
}

BLT_INLINE uint64_t
blt_load64(const uint8_t *at)
{
	uint64_t number;

	memcpy(&number, at, sizeof(number));
	return BLT_LE64(number);
}

BLT_INLINE void
blt_store16(uint8_t *at, uint16_t number)
{
	number = BLT_LE16(number);
	memcpy(at, &number, sizeof(number));
}

BLT_INLINE void
blt_store32(uint8_t *at, uint32_t number)
{
	number = BLT_LE32(number);
	memcpy(at, &number, sizeof(number));
}

BLT_INLINE void
blt_store64(uint8_t *at, uint64_t number)
{
	number = BLT_LE64(number);
	memcpy(at, &number, sizeof(number));
}

BLT_INLINE uint64_t
blt_double_bits(double number)
{
	uint64_t bits;

	memcpy(&bits, &number, sizeof(bits));
	return bits;
}

BLT_INLINE double
blt_load_double(const uint8_t *at)
{
	uint64_t bits = blt_load64(at);
	double number;

	memcpy(&number, &bits, sizeof(number));
	return number;
}

BLT_INLINE uint64_t
blt_round_up(uint64_t number, uint64_t unit)
{
	return (number + unit - 1) / unit * unit;
}

/* Most callers check a little padding, for which memcmp would load bytes that are not in cache. */
static inline bool
blt_all_zero(const uint8_t *bytes, size_t size)
{
	uint64_t any = 0;
	size_t done = 0;

	for (; size - done >= sizeof(any); done += sizeof(any))
		any |= blt_load64(bytes + done);
	for (; done < size; done++)
		any |= bytes[done];
	return any == 0;
}

#endif
