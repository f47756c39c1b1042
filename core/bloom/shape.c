/*
 * Sizes a Bloom filter for a rate and a capacity. It uses integers only, so that every machine
 * gives the same bytes.
 */
#include "core/bloom/shape.h"

#include "core/bloom/blocks.h"

/* Costs are in 1024ths of a bit for each key. */
#define COST_UNIT 1024

/* 1 / ln 2: what each probe costs in a classic filter that is half full. */
#define COST_PER_PROBE 1478

#define LOWEST_EXPONENT 30
#define ROWS_PER_OCTAVE 4
#define FRACTION_BITS 16

typedef struct Cost
{
	uint32_t blocked;
	uint32_t classic;
} Cost;

/*
 * The cost of the rates 1, 1.25, 1.5 and 1.75 times each power of two, rounded up.
 * docs/formats.md gives the formulas, and a unit test recomputes the table from them.
 */
/* clang-format off */
static const Cost costs[] = {
	{351550, 44320}, {327984, 43846}, {310444, 43459}, {296669, 43128}, /* 2^-30 */
	{285440, 42843}, {267985, 42369}, {254814, 41981}, {244365, 41651}, /* 2^-29 */
	{235779, 41365}, {222315, 40892}, {212062, 40504}, {203872, 40173}, /* 2^-28 */
	{197107, 39888}, {186433, 39414}, {178254, 39027}, {171690, 38696}, /* 2^-27 */
	{166248, 38411}, {157624, 37937}, {150986, 37550}, {145640, 37219}, /* 2^-26 */
	{141195, 36933}, {134130, 36460}, {128673, 36073}, {124267, 35741}, /* 2^-25 */
	{120596, 35456}, {114747, 34983}, {110216, 34595}, {106551, 34264}, /* 2^-24 */
	{103491, 33979}, {98606, 33505}, {94815, 33118}, {91741, 32787}, /* 2^-23 */
	{89172, 32502}, {85063, 32028}, {81868, 31641}, {79274, 31310}, /* 2^-22 */
	{77103, 31024}, {73626, 30551}, {70917, 30164}, {68715, 29832}, /* 2^-21 */
	{66870, 29547}, {63910, 29074}, {61601, 28687}, {59722, 28355}, /* 2^-20 */
	{58145, 28070}, {55613, 27596}, {53635, 27210}, {52024, 26878}, /* 2^-19 */
	{50671, 26592}, {48495, 26119}, {46792, 25733}, {45404, 25401}, /* 2^-18 */
	{44237, 25115}, {42359, 24642}, {40888, 24256}, {39686, 23923}, /* 2^-17 */
	{38676, 23638}, {37048, 23165}, {35771, 22779}, {34728, 22446}, /* 2^-16 */
	{33849, 22160}, {32432, 21688}, {31320, 21302}, {30410, 20969}, /* 2^-15 */
	{29644, 20683}, {28406, 20211}, {27433, 19825}, {26637, 19492}, /* 2^-14 */
	{25965, 19206}, {24880, 18734}, {24026, 18348}, {23327, 18014}, /* 2^-13 */
	{22736, 17728}, {21782, 17257}, {21030, 16871}, {20413, 16537}, /* 2^-12 */
	{19892, 16251}, {19049, 15780}, {18384, 15395}, {17838, 15060}, /* 2^-11 */
	{17376, 14774}, {16629, 14303}, {16039, 13918}, {15554, 13583}, /* 2^-10 */
	{15144, 13296}, {14479, 12826}, {13953, 12442}, {13520, 12106}, /* 2^-9 */
	{13154, 11819}, {12559, 11349}, {12089, 10966}, {11701, 10629}, /* 2^-8 */
	{11373, 10342}, {10838, 9873}, {10415, 9491}, {10065, 9152}, /* 2^-7 */
	{9769, 8864}, {9285, 8397}, {8901, 8016}, {8584, 7675}, /* 2^-6 */
	{8314, 7387}, {7873, 6921}, {7522, 6543}, {7230, 6199}, /* 2^-5 */
	{6982, 5910}, {6574, 5446}, {6247, 5073}, {5975, 4723}, /* 2^-4 */
	{5741, 4432}, {5356, 3972}, {5043, 3610}, {4780, 3248}, /* 2^-3 */
	{4552, 2955}, {4169, 2502}, {3850, 2179}, {3574, 1780}, /* 2^-2 */
	{3326, 1478}, /* 2^-1 */
};
/* clang-format on */

/* A rate as (1 + (quarter + fraction / 65536) / 4) * 2^-exponent, rounded down. */
typedef struct RateParts
{
	int exponent;
	int quarter;
	uint32_t fraction;
} RateParts;

static RateParts
split_rate(double fpr)
{
	uint64_t bits = blt_double_bits(fpr);

	return (RateParts){.exponent = 1023 - (int) (bits >> 52),
					   .quarter = (int) (bits >> 50) & 3,
					   .fraction = (uint32_t) (bits >> (50 - FRACTION_BITS)) & 0xFFFF};
}

static uint32_t
between(uint32_t from, uint32_t down_to, uint32_t fraction)
{
	return from - (uint32_t) (((uint64_t) (from - down_to) * fraction) >> FRACTION_BITS);
}

/*
 * Cost is convex in the rate, so a straight line between two rows errs on the safe side. Where the
 * classic layout drops a probe, it can fall short by 0.2%.
 */
static Cost
cost_of(RateParts rate)
{
	const Cost *row = &costs[(LOWEST_EXPONENT - rate.exponent) * ROWS_PER_OCTAVE + rate.quarter];

	if (rate.fraction == 0)
		return *row;
	return (Cost){between(row[0].blocked, row[1].blocked, rate.fraction),
				  between(row[0].classic, row[1].classic, rate.fraction)};
}

/* ceil(keys * cost) in blocks, in two parts so that no product overflows. */
static uint64_t
blocks_for(uint64_t keys, uint32_t cost)
{
	const uint64_t unit = (uint64_t) COST_UNIT * BLT_BLOCK_BITS;

	return keys / unit * cost + (keys % unit * cost + unit - 1) / unit;
}

BltGeometry
blt_bloom_geometry(double fpr, uint64_t capacity, BltLayout layout)
{
	/* A small filter's rate varies with its keys. The margin keeps nearly all within target. */
	uint64_t keys = capacity + 2 * blt_square_root(capacity);
	RateParts rate = split_rate(fpr);
	uint64_t blocks;
	Cost cost;

	if (rate.exponent > LOWEST_EXPONENT)
		return (BltGeometry){BLT_LAYOUT_CLASSIC, (uint8_t) rate.exponent,
							 blocks_for(keys, (uint32_t) rate.exponent * COST_PER_PROBE)};

	cost = cost_of(rate);
	if (layout == BLT_LAYOUT_DEFAULT)
		layout = cost.blocked * 5 <= cost.classic * 6 ? BLT_LAYOUT_BLOCKED : BLT_LAYOUT_CLASSIC;
	if (layout == BLT_LAYOUT_CLASSIC)
		return (BltGeometry){layout, (uint8_t) (rate.exponent - (rate.quarter >= 2)),
							 blocks_for(keys, cost.classic)};

	blocks = blocks_for(keys, cost.blocked);
	if (layout == BLT_LAYOUT_PARQUET && blocks > 1)
		blocks = UINT64_C(2) << (63 - __builtin_clzll(blocks - 1));
	return (BltGeometry){layout, BLT_BLOCK_WORDS, blocks};
}

uint64_t
blt_blocked_capacity(double fpr, uint64_t blocks)
{
	uint64_t keys = blocks * BLT_BLOCK_BITS * COST_UNIT / cost_of(split_rate(fpr)).blocked;

	return keys > 0 ? keys : 1;
}
