-- Each job's consumption profile for the hardware that it started on.
-- Example: FROM iter.job_profiles('examples/events.csv', 'examples/resources.csv', 'examples/products.csv', 'examples/profiles.json')
-- job_id: The job, as the events name it
-- product: The product of the first resource that the job started on, or of its nearest ancestor that has one
-- hardware_type: That product's type; NULL if it is not listed
-- profile_idx: The chosen profile's position among the job's, from 0; NULL if it has none
-- profile_type: The hardware type that this profile is for
-- phases: The profile's phases; without a profile, a single one of the job's length
-- n_phases: How many there are
-- useful_work: The profile's useful work cut to an integer, or else the job's length
CREATE MACRO job_profiles(events, resource_tree, products, profiles) AS TABLE
WITH RECURSIVE __iter_jobs AS MATERIALIZED (
    SELECT job_id, history.started_on, history.length FROM iter.main.job_histories(events)
), __iter_climb AS (
    -- From each resource up to the first that has a product. UNION ends the climb even if the tree has a cycle.
    SELECT name::VARCHAR AS resource, parent::VARCHAR AS above, product::VARCHAR AS product FROM query_table(resource_tree)
    UNION
    SELECT resource, tree.parent::VARCHAR, tree.product::VARCHAR
    FROM __iter_climb JOIN query_table(resource_tree) AS tree ON tree.name::VARCHAR = above
    WHERE __iter_climb.product IS NULL
), __iter_hardware AS (
    -- A start on a product that is not listed keeps the profile of the start before.
    SELECT job_id, __iter_climb.product, listed.hardware_type::VARCHAR AS hardware_type
    FROM (SELECT job_id, unnest(started_on) AS resource, generate_subscripts(started_on, 1) AS start_idx FROM __iter_jobs) AS starts
    JOIN __iter_climb ON __iter_climb.resource = starts.resource AND __iter_climb.product IS NOT NULL
    LEFT JOIN (SELECT product::VARCHAR AS product, hardware_type FROM query_table(products)) AS listed ON listed.product = __iter_climb.product
    QUALIFY row_number() OVER (PARTITION BY job_id ORDER BY listed.hardware_type IS NULL ASC, start_idx DESC) = 1
), __iter_declared AS (
    SELECT job_id, hardware_type::VARCHAR AS profile_type, phases, trunc(useful_work::DOUBLE) AS useful_work,
        row_number() OVER (PARTITION BY job_id ORDER BY __iter_row ASC) - 1 AS profile_idx
    FROM (SELECT *, row_number() OVER () AS __iter_row FROM query_table(profiles))
)
SELECT job_id, product, hardware_type, profile_idx, profile_type,
    if(profile_idx IS NULL, TRY(cast_to_type([length], __iter_declared.phases)), __iter_declared.phases) AS phases,
    if(profile_idx IS NULL, 1, len(__iter_declared.phases)) AS n_phases,
    coalesce(nullif(__iter_declared.useful_work, -1), length) AS useful_work
FROM __iter_jobs LEFT JOIN __iter_hardware USING (job_id) LEFT JOIN __iter_declared USING (job_id)
QUALIFY row_number() OVER (PARTITION BY job_id ORDER BY coalesce(profile_type = hardware_type, false) DESC, profile_idx ASC) = 1
ORDER BY job_id ASC NULLS LAST;
