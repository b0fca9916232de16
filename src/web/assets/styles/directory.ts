export const DIRECTORY = `
.directory-search { display: flex; flex-wrap: wrap; gap: .5rem; }
.directory-search input { flex: 1 1 18rem; width: auto; }
.directory-search select { flex: 0 1 auto; width: auto; }
.listed { overflow-wrap: anywhere; }
.listed > a { font-weight: 600; }
`;
