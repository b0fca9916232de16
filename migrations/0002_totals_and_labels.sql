insert into schema_versions (version) values (2) on conflict do nothing;
