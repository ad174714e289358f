database_name: Proteo campaign
# Four slashes, then the absolute path of a file of `iter-expand publish`.
sqlalchemy_uri: duckdb:////path/to/campaign.duckdb
expose_in_sqllab: true
extra:
  engine_params:
    connect_args:
      read_only: true
uuid: 7a47ab5d-73c1-56fb-a17e-ac4393222336
version: 1.0.0
