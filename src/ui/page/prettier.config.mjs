export default { useTabs: true, tabWidth: 4, printWidth: 120 };
