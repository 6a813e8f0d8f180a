export const Lesson = () => null;
