-- The resizes of the variants that are asked for, by any of their names.
-- Option: variants VARCHAR[] := NULL
WITH known AS MATERIALIZED (
    SELECT *, [lower(variant), lower(variant_name), lower(full_name)] AS names FROM variant_names
), asked AS (
    SELECT unnest($variants) AS name
), unknown AS (
    SELECT min(name) AS name FROM asked WHERE NOT EXISTS (FROM known WHERE list_contains(names, lower(name)))
)
FROM keyed_resizes
SEMI JOIN (
    SELECT campaign_key, variant FROM known, unknown
    WHERE CASE
        WHEN unknown.name IS NULL THEN list_has_any(names, (SELECT list(lower(name)) FROM asked))
        ELSE error(printf('variants: none is called ''%s''; there are %s', unknown.name,
            (SELECT string_agg(DISTINCT '''' || variant_name || '''', ', ' ORDER BY '''' || variant_name || '''' ASC) FROM known)))
    END
) USING (campaign_key, variant);
