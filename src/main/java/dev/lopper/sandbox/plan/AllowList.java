package dev.lopper.sandbox.plan;

/**
 * The operators and scalar functions that translate by template, one overload a line: {@code
 * NAMES(PARAMETERS) RESULT = DuckDB's SQL}. {@code T} is any one type, {@code []} an array, and
 * {@code ...} repeats. {@code $1} is an argument; {@code $*} is all of them with commas, and {@code
 * $|} all of them concatenated. Of equally good overloads the first wins.
 */
final class AllowList {
  private static final String LOGIC =
      """
      NOT(BOOL) BOOL = NOT $1
      IS NULL(T) BOOL = $1 IS NULL
      IS TRUE(BOOL) BOOL = $1 IS TRUE
      IS FALSE(BOOL) BOOL = $1 IS FALSE
      IF(BOOL, T, T) T = CASE WHEN $1 THEN $2 ELSE $3 END
      COALESCE(T...) T = coalesce($*)
      IFNULL(T, T) T = coalesce($*)
      NULLIF(T, T) T = nullif($*)
      ERROR(STRING) T = error($1)::BIGINT
      """;

  private static final String NUMBERS =
      """
      +(INT64, INT64) INT64 = $1 + $2
      +(FLOAT64, FLOAT64) FLOAT64 = $1 + $2
      +(NUMERIC, NUMERIC) NUMERIC = $1 + $2
      +(BIGNUMERIC, BIGNUMERIC) BIGNUMERIC = decimal_math('+ ' || $1 || ' ' || $2, 'BIGNUMERIC')
      -(INT64, INT64) INT64 = $1 - $2
      -(FLOAT64, FLOAT64) FLOAT64 = $1 - $2
      -(NUMERIC, NUMERIC) NUMERIC = $1 - $2
      -(BIGNUMERIC, BIGNUMERIC) BIGNUMERIC = decimal_math('- ' || $1 || ' ' || $2, 'BIGNUMERIC')
      -(INT64) INT64 = -$1
      -(FLOAT64) FLOAT64 = -$1
      -(NUMERIC) NUMERIC = -$1
      -(BIGNUMERIC) BIGNUMERIC = decimal_math('- 0 ' || $1, 'BIGNUMERIC')
      *(INT64, INT64) INT64 = $1 * $2
      *(FLOAT64, FLOAT64) FLOAT64 = $1 * $2
      *(NUMERIC, NUMERIC) NUMERIC = decimal_math('* ' || $1 || ' ' || $2, 'NUMERIC')
      *(BIGNUMERIC, BIGNUMERIC) BIGNUMERIC = decimal_math('* ' || $1 || ' ' || $2, 'BIGNUMERIC')
      /(FLOAT64, FLOAT64) FLOAT64 = $1 / CASE WHEN $2 = 0 THEN error('division by zero') ELSE $2 END
      /(NUMERIC, NUMERIC) NUMERIC = decimal_math('/ ' || $1 || ' ' || $2, 'NUMERIC')
      /(BIGNUMERIC, BIGNUMERIC) BIGNUMERIC = decimal_math('/ ' || $1 || ' ' || $2, 'BIGNUMERIC')
      SAFE_DIVIDE(FLOAT64, FLOAT64) FLOAT64 = $1 / nullif($2, 0)
      SAFE_DIVIDE(NUMERIC, NUMERIC) NUMERIC = decimal_math('/ ' || $1 || ' ' || nullif($2, 0), 'NUMERIC')
      IEEE_DIVIDE(FLOAT64, FLOAT64) FLOAT64 = $1 / $2
      DIV(INT64, INT64) INT64 = $1 // CASE WHEN $2 = 0 THEN error('division by zero') ELSE $2 END
      MOD(INT64, INT64) INT64 = $1 % CASE WHEN $2 = 0 THEN error('division by zero') ELSE $2 END
      &(INT64, INT64) INT64 = $1 & $2
      |(INT64, INT64) INT64 = $1 | $2
      ^(INT64, INT64) INT64 = xor($*)
      ABS(INT64) INT64 = abs($1)
      ABS(FLOAT64) FLOAT64 = abs($1)
      ABS(NUMERIC) NUMERIC = abs($1)
      SIGN(INT64) INT64 = sign($1)
      SIGN(FLOAT64) FLOAT64 = sign($1)
      ROUND(FLOAT64) FLOAT64 = round($1)
      ROUND(NUMERIC) NUMERIC = round($1)
      ROUND(FLOAT64, INT64) FLOAT64 = round($1, $2::INTEGER)
      ROUND(NUMERIC, INT64) NUMERIC = round($1, $2::INTEGER)
      TRUNC(FLOAT64) FLOAT64 = trunc($1)
      TRUNC(NUMERIC) NUMERIC = trunc($1)
      FLOOR(FLOAT64) FLOAT64 = floor($1)
      FLOOR(NUMERIC) NUMERIC = floor($1)
      CEIL, CEILING(FLOAT64) FLOAT64 = ceil($1)
      CEIL, CEILING(NUMERIC) NUMERIC = ceil($1)
      POW, POWER(FLOAT64, FLOAT64) FLOAT64 = pow($*)
      SQRT(FLOAT64) FLOAT64 = sqrt($1)
      EXP(FLOAT64) FLOAT64 = exp($1)
      LN, LOG(FLOAT64) FLOAT64 = ln($1)
      LOG10(FLOAT64) FLOAT64 = log10($1)
      IS_NAN(FLOAT64) BOOL = isnan($1)
      IS_INF(FLOAT64) BOOL = isinf($1)
      RAND() FLOAT64 = random()
      """;

  private static final String TEXT =
      """
      ||, CONCAT(STRING...) STRING = $|
      ||, CONCAT(BYTES...) BYTES = $|
      LIKE(STRING, STRING) BOOL = $1 LIKE $2 ESCAPE '\\'
      LENGTH, CHAR_LENGTH, CHARACTER_LENGTH(STRING) INT64 = length($1)
      BYTE_LENGTH, OCTET_LENGTH(STRING) INT64 = strlen($1)
      LENGTH, BYTE_LENGTH, OCTET_LENGTH(BYTES) INT64 = octet_length($1)
      LOWER(STRING) STRING = lower($1)
      UPPER(STRING) STRING = upper($1)
      TRIM(STRING) STRING = regexp_replace($1, '^[\\s\\pZ]+|[\\s\\pZ]+$', '', 'g')
      LTRIM(STRING) STRING = regexp_replace($1, '^[\\s\\pZ]+', '')
      RTRIM(STRING) STRING = regexp_replace($1, '[\\s\\pZ]+$', '')
      TRIM(STRING, STRING) STRING = trim($*)
      LTRIM(STRING, STRING) STRING = ltrim($*)
      RTRIM(STRING, STRING) STRING = rtrim($*)
      LPAD(STRING, INT64) STRING = lpad($1, $2::INTEGER, ' ')
      LPAD(STRING, INT64, STRING) STRING = lpad($1, $2::INTEGER, $3)
      RPAD(STRING, INT64) STRING = rpad($1, $2::INTEGER, ' ')
      RPAD(STRING, INT64, STRING) STRING = rpad($1, $2::INTEGER, $3)
      REPEAT(STRING, INT64) STRING = repeat($*)
      REPEAT(BYTES, INT64) BYTES = repeat($*)
      REPLACE(STRING, STRING, STRING) STRING = replace($*)
      REVERSE(STRING) STRING = reverse($1)
      LEFT(STRING, INT64) STRING = left($*)
      RIGHT(STRING, INT64) STRING = right($*)
      SUBSTR, SUBSTRING(STRING, INT64) STRING = substr($1, CASE WHEN $2 = 0 OR -$2 > length($1) THEN 1 ELSE $2 END)
      SUBSTR, SUBSTRING(STRING, INT64, INT64) STRING = substr($1, CASE WHEN $2 = 0 OR -$2 > length($1) THEN 1 ELSE $2 END, $3)
      STRPOS, INSTR(STRING, STRING) INT64 = strpos($*)
      STARTS_WITH(STRING, STRING) BOOL = starts_with($*)
      ENDS_WITH(STRING, STRING) BOOL = ends_with($*)
      SPLIT(STRING) STRING[] = string_split($1, ',')
      SPLIT(STRING, STRING) STRING[] = string_split($*)
      CHR(INT64) STRING = chr($1::INTEGER)
      REGEXP_CONTAINS(STRING, STRING) BOOL = regexp_matches($*)
      REGEXP_REPLACE(STRING, STRING, STRING) STRING = regexp_replace($*, 'g')
      TO_HEX(BYTES) STRING = lower(hex($1))
      FROM_HEX(STRING) BYTES = unhex($1)
      TO_BASE64(BYTES) STRING = to_base64($1)
      FROM_BASE64(STRING) BYTES = parse_value($1, 'BYTES')
      MD5(STRING) BYTES = unhex(md5($1))
      MD5(BYTES) BYTES = unhex(md5($1))
      SHA1(STRING) BYTES = unhex(sha1($1))
      SHA256(STRING) BYTES = unhex(sha256($1))
      SHA256(BYTES) BYTES = unhex(sha256($1))
      GENERATE_UUID() STRING = uuid()
      ST_GEOGFROMTEXT, ST_GEOGFROMGEOJSON, ST_GEOGFROM(STRING) GEOGRAPHY = parse_value($1, 'GEOGRAPHY')
      ST_GEOGPOINT(FLOAT64, FLOAT64) GEOGRAPHY = parse_value('POINT(' || $1 || ' ' || $2 || ')', 'GEOGRAPHY')
      ST_ASTEXT(GEOGRAPHY) STRING = $1
      """;

  private static final String TIME =
      """
      DATE(INT64, INT64, INT64) DATE = make_date($*)
      TIME(INT64, INT64, INT64) TIME = make_time($*)
      DATETIME(INT64, INT64, INT64, INT64, INT64, INT64) DATETIME = make_timestamp($*)
      DATETIME(DATE, TIME) DATETIME = $1 + $2
      +(DATE, INT64) DATE = $1 + $2::INTEGER
      -(DATE, INT64) DATE = $1 - $2::INTEGER
      DATE_ADD(DATE, INTERVAL) DATE = $1 + $2
      DATE_SUB(DATE, INTERVAL) DATE = $1 - $2
      +, TIMESTAMP_ADD, DATE_ADD, DATETIME_ADD(TIMESTAMP, INTERVAL) TIMESTAMP = $1 + $2
      -, TIMESTAMP_SUB, DATE_SUB, DATETIME_SUB(TIMESTAMP, INTERVAL) TIMESTAMP = $1 - $2
      +, TIMESTAMP_ADD, DATE_ADD, DATETIME_ADD(DATETIME, INTERVAL) DATETIME = $1 + $2
      -, TIMESTAMP_SUB, DATE_SUB, DATETIME_SUB(DATETIME, INTERVAL) DATETIME = $1 - $2
      TIME_ADD(TIME, INTERVAL) TIME = $1 + $2
      TIME_SUB(TIME, INTERVAL) TIME = $1 - $2
      +(INTERVAL, INTERVAL) INTERVAL = $1 + $2
      -(INTERVAL, INTERVAL) INTERVAL = $1 - $2
      *(INTERVAL, INT64) INTERVAL = $1 * $2
      TIMESTAMP_SECONDS(INT64) TIMESTAMP = make_timestamp($1 * 1000000)
      TIMESTAMP_MILLIS(INT64) TIMESTAMP = make_timestamp($1 * 1000)
      TIMESTAMP_MICROS(INT64) TIMESTAMP = make_timestamp($1)
      DATE_FROM_UNIX_DATE(INT64) DATE = DATE '1970-01-01' + $1::INTEGER
      UNIX_SECONDS(TIMESTAMP) INT64 = epoch_us(date_trunc('second', $1)) // 1000000
      UNIX_MILLIS(TIMESTAMP) INT64 = epoch_us(date_trunc('millisecond', $1)) // 1000
      UNIX_MICROS(TIMESTAMP) INT64 = epoch_us($1)
      UNIX_DATE(DATE) INT64 = $1 - DATE '1970-01-01'
      LAST_DAY(DATE) DATE = last_day($1)
      """;

  private static final String ARRAYS =
      """
      IN UNNEST(T, T[]) BOOL = CASE WHEN coalesce(len($2), 0) = 0 THEN false WHEN list_contains($2, $1) THEN true WHEN $1 IS NOT NULL AND list_count($2) = len($2) THEN false END
      [OFFSET](T[], INT64) T = CASE WHEN $2 < 0 OR $2 >= len($1) THEN error('Array index is out of bounds') ELSE list_extract($1, $2 + 1) END
      [ORDINAL](T[], INT64) T = CASE WHEN $2 < 1 OR $2 > len($1) THEN error('Array index is out of bounds') ELSE list_extract($1, $2) END
      [SAFE_OFFSET](T[], INT64) T = CASE WHEN $2 >= 0 THEN list_extract($1, $2 + 1) END
      [SAFE_ORDINAL](T[], INT64) T = CASE WHEN $2 >= 1 THEN list_extract($1, $2) END
      ||, ARRAY_CONCAT(T[]...) T[] = $|
      ARRAY_LENGTH(T[]) INT64 = len($1)
      ARRAY_REVERSE(T[]) T[] = list_reverse($1)
      ARRAY_TO_STRING(STRING[], STRING) STRING = array_to_string($*)
      ARRAY_TO_STRING(STRING[], STRING, STRING) STRING = array_to_string(list_transform($1, lambda item: coalesce(item, $3)), $2)
      GENERATE_ARRAY(INT64, INT64) INT64[] = generate_series($*)
      GENERATE_ARRAY(INT64, INT64, INT64) INT64[] = generate_series($*)
      GENERATE_DATE_ARRAY(DATE, DATE) DATE[] = generate_series($1::TIMESTAMP, $2::TIMESTAMP, INTERVAL 1 DAY)
      GENERATE_DATE_ARRAY(DATE, DATE, INTERVAL) DATE[] = generate_series($1::TIMESTAMP, $2::TIMESTAMP, $3)
      GENERATE_TIMESTAMP_ARRAY(TIMESTAMP, TIMESTAMP, INTERVAL) TIMESTAMP[] = generate_series($*)
      """;

  private static final String JSON =
      """
      PARSE_JSON(STRING) JSON = canonical_json($1, 'WIDE_NUMBER_MODE exact')
      PARSE_JSON(STRING, STRING, STRING) JSON = canonical_json($1, $2 || ' ' || $3)
      JSON_QUERY, JSON_EXTRACT(JSON, STRING) JSON = json_extract($*)
      JSON_QUERY, JSON_EXTRACT(STRING, STRING) STRING = nullif(try(json_extract($*))::VARCHAR, 'null')
      JSON_VALUE, JSON_EXTRACT_SCALAR(JSON) STRING = json_value($1, '$') ->> '$'
      JSON_VALUE, JSON_EXTRACT_SCALAR(JSON, STRING) STRING = json_value($*) ->> '$'
      JSON_VALUE, JSON_EXTRACT_SCALAR(STRING, STRING) STRING = try(json_value($*)) ->> '$'
      JSON_TYPE(JSON) STRING = regexp_replace(lower(json_type($1)), 'u?bigint|double', 'number').replace('varchar', 'string')
      [OFFSET](JSON, INT64) JSON = json_extract($1, '$[' || $2 || ']')
      [OFFSET](JSON, STRING) JSON = json_extract($1, '$.' || to_json($2))
      STRING(JSON) STRING = CASE WHEN $1 NOT LIKE '"%' THEN error('The provided JSON input is not a string') ELSE $1 ->> '$' END
      INT64(JSON) INT64 = parse_value($1, 'INT64')
      FLOAT64(JSON) FLOAT64 = parse_value($1, 'FLOAT64')
      BOOL(JSON) BOOL = parse_value($1, 'BOOL')::BOOLEAN
      """;

  static final String FUNCTIONS = LOGIC + NUMBERS + TEXT + TIME + ARRAYS + JSON;

  private AllowList() {}
}
