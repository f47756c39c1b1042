// The extension as node-postgres uses it. Every parameter is untyped: a Buffer is sent in the
// binary format, and anything else as text.
'use strict';

// A Date is sent in local time. This zone's offset is neither zero nor whole hours.
process.env.TZ = 'Asia/Kolkata';

const assert = require('node:assert/strict');
const { Readable } = require('node:stream');
const { buffer } = require('node:stream/consumers');
const { pipeline } = require('node:stream/promises');
const { test } = require('node:test');
const { Client } = require('pg');
const copy = require('pg-copy-streams');

const FILTER_TYPES = ['bloom', 'cuckoo', 'counting_bloom'];
const ALL_TYPES = [...FILTER_TYPES, 'bitset'];
const TRACE = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
const OTHER_TRACE = '00000000-0000-0000-0000-000000000001';

// An SQL type, a literal of it, the equal JavaScript value, and another value.
const KEYS = [
  ['integer', '5', 5, 5.5],
  ['bigint', '9007199254740993', 9007199254740993n, 9007199254740992n],
  ['numeric', '1000000000000000000000.0', 1e21, 1e-7],
  ['text', 'it\'s "\\ 日本, {x}', 'it\'s "\\ 日本, {x}', 'NULL'],
  ['char(5)', 'ab', 'ab', 'abc'],
  ['real', '0.1', 0.1, NaN],
  ['double precision', 'Infinity', Infinity, -Infinity],
  ['uuid', TRACE, TRACE.toUpperCase(), OTHER_TRACE],
  ['inet', '10.0.0.1', '10.0.0.1', '::1'],
  ['macaddr', '08:00:2b:01:02:03', '08-00-2B-01-02-03', '08:00:2b:01:02:04'],
  ['boolean', 't', true, false],
  ['date', '2024-02-29', '2024-02-29', '2024-03-01'],
  ['timestamptz', '2024-02-29 10:00:00.25Z', new Date('2024-02-29T10:00:00.250Z'), new Date(0)],
];

let db;

function withClient(name, body) {
  test(name, async () => {
    db = new Client();
    await db.connect();
    try {
      await body();
    } finally {
      await db.end();
    }
  });
}

async function value(text, ...values) {
  return (await db.query({ text, values, rowMode: 'array' })).rows[0][0];
}

// Leaves a filter of one key, which the server itself parsed, in the table "one".
async function store(filterType, sqlType, literal) {
  await db.query('DROP TABLE IF EXISTS pg_temp.one');
  await db.query(`CREATE TEMP TABLE one AS SELECT ${filterType}_agg($1::${sqlType}, 1e-6) AS f`, [literal]);
}

for (const name of FILTER_TYPES) {
  for (const [sqlType, literal, key, other] of KEYS) {
    withClient(`${name} of ${sqlType}: keys and arrays, with and without casts`, async () => {
      await store(name, sqlType, literal);
      assert.equal(await value('SELECT f @> $1 FROM one', key), true);
      assert.equal(await value('SELECT f @> $1 FROM one', other), false);
      assert.equal(await value('SELECT f @> $1 FROM one', null), null);
      assert.equal(await value(`SELECT $1::${sqlType} <@ f FROM one`, key), true);
      assert.equal(await value(`SELECT f @> ALL ($1::${sqlType}[]) FROM one`, [key, key]), true);
      assert.deepEqual(await value(`SELECT ${name}_contains_each(f, $1) FROM one`, [other, key, null]),
        [false, true, null]);
      assert.equal(await value(`SELECT ${name}_add_all(f, $1) @> $2 FROM one`, [other], other), true);
    });
  }

  withClient(`${name}: key_type or a cast gives untyped first keys their family`, async () => {
    assert.equal(await value(`SELECT ${name}_add(${name}_empty(key_type => 'bigint'), $1) @> 5`, 5), true);
    assert.equal(await value(`SELECT ${name}_build($1::bigint[], $2, $3) @> 5`, [5], 0.001, 100), true);
    for (const [filter, key] of [[`${name}_add(${name}_empty(), $1)`, 5], [`${name}_build($1)`, [5]]]) {
      await assert.rejects(value(`SELECT ${filter} @> 5`, key), { code: '42804', hint: /key_type/ });
    }
  });
}

withClient('ANY takes an array, with or without a cast', async () => {
  await store('bloom', 'uuid', TRACE);
  assert.equal(await value('SELECT f @> ANY ($1::uuid[]) FROM one', [OTHER_TRACE, TRACE]), true);
  assert.equal(await value('SELECT f @> ANY ($1) FROM one', [OTHER_TRACE, TRACE]), true);
  await assert.rejects(value('SELECT f @> $1 FROM one', [TRACE]), { code: '22P02', hint: /f @> ALL/ });
});

withClient('an array that is used twice needs a cast', async () => {
  await store('bloom', 'uuid', TRACE);
  const query = (cast) => `SELECT f @> ANY ($1${cast}) AND '${TRACE}'::uuid = ANY ($1) FROM one`;
  await assert.rejects(value(query(''), [TRACE]), { code: '42883', message: /uuid = text/ });
  assert.equal(await value(query('::uuid[]'), [TRACE]), true);
});

withClient('a parameter that is used twice needs a cast', async () => {
  await store('bloom', 'uuid', TRACE);
  const query = (cast) => `SELECT f @> $1${cast} AND '${TRACE}'::uuid = $1 FROM one`;
  await assert.rejects(value(query(''), TRACE), { code: '42883', message: /uuid = text/ });
  assert.equal(await value(query('::uuid'), TRACE), true);
});

withClient('a Buffer as a key needs a cast', async () => {
  await store('bloom', 'bytea', '\\x6162');
  const key = Buffer.from('ab');
  await assert.rejects(value('SELECT f @> $1 FROM one', key), { code: '42804', hint: /bytea/ });
  await assert.rejects(value('SELECT f @> $1 FROM one', Buffer.from([255])), { code: '22021' });
  assert.equal(await value('SELECT f @> $1::bytea FROM one', key), true);
  assert.equal(await value('SELECT f @> ALL ($1::bytea[]) FROM one', [key]), true);
});

withClient('a Date as a date or a timestamp', async () => {
  for (const sqlType of ['date', 'timestamp']) {
    await store('bloom', sqlType, '2024-02-29');
    const fetched = await value(`SELECT '2024-02-29'::${sqlType}`);
    assert.equal(await value(`SELECT f @> $1::${sqlType} FROM one`, fetched), true);
    assert.equal(await value(`SELECT f @> $1 FROM one`, fetched), true);
  }
});

withClient('a named statement follows its parameters', async () => {
  const text = 'SELECT array_agg(n) AS found FROM generate_series(0, 9) n WHERE $1::bloom @> n';
  for (let n = 0; n < 10; n++) {
    const filter = await value('SELECT bloom_build($1::integer[], 1e-6)::bytea', [n]);
    assert.deepEqual((await db.query({ name: 'probe', text, values: [filter] })).rows, [{ found: [n] }]);
  }
});

withClient('a bitset takes numbers and arrays', async () => {
  for (const [member, other] of [[5, 10], [5n, 2n ** 62n], [[1, 5], [1, 10]]]) {
    assert.equal(await value('SELECT bitset_range(1, 9) @> $1', member), true);
    assert.equal(await value('SELECT bitset_range(1, 9) @> $1', other), false);
  }
  assert.deepEqual(await value('SELECT $1::bitset::bigint[]', [3, -1, 3]), ['-1', '3']);
  assert.deepEqual(await value('SELECT bitset_build($1)::bigint[]', []), []);
});

for (const name of ALL_TYPES) {
  // Large enough to be stored out of line.
  const fill = () => db.query(`
    CREATE TEMP TABLE source AS SELECT ${name}_agg(n * 977) AS f FROM generate_series(1, 50000) n;
    CREATE TEMP TABLE target (LIKE source)`);
  const copies = () => value('SELECT count(*)::integer FROM source JOIN target USING (f)');

  withClient(`${name}: fetched and sent back`, async () => {
    await fill();
    const text = await value('SELECT f FROM source');
    const bytes = await value('SELECT f::bytea FROM source');
    assert.equal(text, `\\x${bytes.toString('hex')}`);
    for (const sent of [text, bytes]) {
      await db.query('INSERT INTO target VALUES ($1)', [sent]);
      assert.equal(await value(`SELECT $1::${name} @> $2`, sent, 977), true);
    }
    assert.equal(await copies(), 2);
    await assert.rejects(value(`SELECT $1::${name}`, text.slice(0, -2)), { code: '22P02' });
    await assert.rejects(value(`SELECT $1::${name}`, bytes.subarray(0, -1)), { code: '22P03' });
  });

  withClient(`${name}: COPY`, async () => {
    await fill();
    for (const format of ['text', 'binary']) {
      const data = await buffer(db.query(copy.to(`COPY source TO STDOUT (FORMAT ${format})`)));
      await pipeline(Readable.from([data]), db.query(copy.from(`COPY target FROM STDIN (FORMAT ${format})`)));
    }
    assert.equal(await copies(), 2);
  });
}
