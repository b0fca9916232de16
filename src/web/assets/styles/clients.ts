export const CLIENT_MATRIX = `
.client > summary > strong { flex: 0 1 11.5rem; }
.client > summary > .outcome { flex: 0 0 7rem; }
.reasons { display: grid; gap: .75rem; padding: 0; list-style: none; overflow-wrap: anywhere; }
.reasons > li { padding-left: .75rem; border-left: 2px solid var(--line); }
@media (max-width: 44rem) {
  .client > summary > strong { flex: 1; }
  .client > summary > .gist { display: none; }
}
`;
