export const CLIENT_MATRIX = `
.client > summary > strong { flex: 0 1 11.5rem; }
.client > summary > .outcome { flex: 0 0 7rem; }
.reasons { display: grid; gap: .75rem; margin: 0; padding: 0; list-style: none; overflow-wrap: anywhere; }
.reasons > li { padding-left: .75rem; border-left: 2px solid var(--line); }
.reasons p { margin: 0; }
@media (max-width: 44rem) {
  .client > summary > strong { flex: 1; }
  .client > summary > .gist { display: none; }
}
`;
